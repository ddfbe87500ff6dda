// Emits one record for each definition whose mark has a table.

#pragma once

#include "Reader.h"
#include "Shared.h"
#include "llvm/Transforms/Utils/ModuleUtils.h"

namespace llvm_attr {

class Tables {
  Sema &S;
  llvm::Module &M;
  std::function<llvm::Constant *(const FunctionDecl *)> GetFunction;
  std::vector<std::pair<llvm::GlobalValue *, Use>> Entries;

  llvm::Constant *createField(const TableRecord &Record, const Value &V) const {
    if (V.Function)
      return Record.getAddress(GetFunction(V.Function));
    const NameList &Words = V.Argument->Values;
    if (V.type() == ArgumentType::Enum)
      return Record.getInteger(llvm::find(Words, V.Text) - Words.begin());
    if (V.isText())
      return Record.getText(V.Text);
    return Record.getInteger(V.Number, V.type() == ArgumentType::Bool ? 8 : 32);
  }

public:
  Tables(Sema &S, llvm::Module &M, decltype(GetFunction) GetFunction)
      : S(S), M(M), GetFunction(GetFunction) {}

  void addSymbol(llvm::GlobalValue &GV, const Decl *D, const Uses &Marks) {
    // A thunk has the declaration of its target.
    StringRef Name = GV.getName();
    bool IsThunk = isa<CXXMethodDecl>(D) &&
                   (Name.starts_with("_ZT") ||
                    (isa<llvm::Function>(GV) &&
                     cast<llvm::Function>(GV).hasFnAttribute("thunk")));
    if (!isa<llvm::GlobalObject>(GV) || GV.isDeclarationForLinker() ||
        IsThunk || !isa<FunctionDecl, VarDecl>(D) ||
        isa<CXXConstructorDecl, CXXDestructorDecl>(D))
      return;
    for (const Use &One : Marks)
      if (!One.Of->Table.empty() && GV.isThreadLocal())
        S.Diags.Report(
            D->getLocation(),
            customError(S.Diags, "a table cannot list a thread-local"));
      else if (!One.Of->Table.empty())
        Entries.emplace_back(&GV, One);
  }

  void emit() const {
    std::vector<llvm::GlobalValue *> Records;
    for (const auto &[GV, One] : Entries) {
      TableRecord Record(*GV, llvm::PointerType::getUnqual(M.getContext()));
      for (const ArgumentSpec &Arg : One.Of->Arguments) {
        std::vector<llvm::Constant *> Items;
        for (const Value &V : One.Values)
          if (V.Argument == &Arg)
            Items.push_back(createField(Record, V));
        Arg.IsList ? Record.addList(Items) : Record.add(Items[0]);
      }
      Records.push_back(Record.emit(One.Of->Table, One.Of->MachOSection));
    }
    if (!Records.empty())
      llvm::appendToUsed(M, Records);
  }
};

} // namespace llvm_attr
