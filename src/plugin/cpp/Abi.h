// What only Clang's code generator knows. A plugin cannot reach the one that
// is at work, so this asks a second one.

#pragma once

#include "Carrier.h"
#include "clang/AST/GlobalDecl.h"
#include "clang/CodeGen/CGFunctionInfo.h"
#include "clang/CodeGen/CodeGenABITypes.h"
#include "clang/CodeGen/ModuleBuilder.h"
#include "clang/Frontend/CompilerInstance.h"
#include "llvm/IR/Module.h"

namespace llvm_attr {

class Abi {
  ASTContext &Ctx;
  CodeGenOptions Options;
  std::unique_ptr<CodeGenerator> Generator;

  const CodeGen::CGFunctionInfo *arrange(const Decl *D) {
    CodeGen::CodeGenModule &CGM = Generator->CGM();
    if (const auto *Message = dyn_cast<ObjCMethodDecl>(D))
      return &CodeGen::arrangeObjCMessageSendSignature(CGM, Message,
                                                       Ctx.getObjCIdType());
    if (isa<BlockDecl>(D)) {
      // Its result may not be written, and is counted as a hidden argument.
      SmallVector<QualType> Types = {Ctx.VoidPtrTy};
      for (const ParmVarDecl *P : parametersOf(D))
        Types.push_back(Ctx.getCanonicalParamType(P->getType()));
      QualType Prototype = Ctx.getFunctionType(Ctx.VoidTy, Types, {});
      return &CodeGen::arrangeFreeFunctionType(
          CGM, Ctx.getCanonicalType(Prototype).castAs<FunctionProtoType>());
    }
    const auto *Function = dyn_cast<FunctionDecl>(D);
    const auto *Prototype =
        Function ? Function->getType()->getAs<FunctionProtoType>() : nullptr;
    if (!Prototype)
      return nullptr;
    const auto *Method = dyn_cast<CXXMethodDecl>(D);
    if (Method && Method->isImplicitObjectMemberFunction())
      return &CodeGen::arrangeCXXMethodType(CGM, Method->getParent(), Prototype,
                                            Method);
    return &CodeGen::arrangeFreeFunctionType(
        CGM,
        Prototype->getCanonicalTypeUnqualified().castAs<FunctionProtoType>());
  }

  unsigned countLeaves(QualType T) {
    if (const auto *Array = Ctx.getAsConstantArrayType(T))
      return Array->getSize().getZExtValue() *
             countLeaves(Array->getElementType());
    const RecordDecl *Class = T->getAsRecordDecl();
    if (!Class)
      return T->isAnyComplexType() ? 2 : 1;
    unsigned Count = 0;
    uint64_t Largest = 0;
    if (const auto *Derived = dyn_cast<CXXRecordDecl>(Class))
      for (const CXXBaseSpecifier &Base : Derived->bases())
        Count += countLeaves(Base.getType());
    for (const FieldDecl *Field : Class->fields()) {
      uint64_t Size = Ctx.getTypeSize(Field->getType());
      if (Field->isBitField() || (Class->isUnion() && Size <= Largest))
        continue;
      Largest = Size;
      Count = countLeaves(Field->getType()) + (Class->isUnion() ? 0 : Count);
    }
    return Count;
  }

  unsigned countArguments(const CodeGen::CGFunctionInfoArgInfo &Arg) {
    const CodeGen::ABIArgInfo &How = Arg.info;
    if (How.isDirect() && How.getCanBeFlattened() &&
        How.getCoerceToType()->isStructTy())
      return How.getCoerceToType()->getStructNumElements();
    if (How.isCoerceAndExpand())
      return How.getCoerceAndExpandTypeSequence().size();
    return How.isExpand() ? countLeaves(Arg.type)
                          : !How.isIgnore() && !How.isInAlloca();
  }

public:
  /// The index of a parameter that has no IR argument of its own.
  static constexpr unsigned InAlloca = ~0u;

  Abi(CompilerInstance &CI, llvm::LLVMContext &Context)
      : Ctx(CI.getASTContext()), Options(CI.getCodeGenOpts()) {
    Options.setDebugInfo(llvm::codegenoptions::NoDebugInfo);
    Options.CoverageMapping = false;
    Generator = std::unique_ptr<CodeGenerator>(CreateLLVMCodeGen(
        CI.getDiagnostics(), "", &CI.getVirtualFileSystem(),
        CI.getHeaderSearchOpts(), CI.getPreprocessorOpts(), Options, Context));
    Generator->Initialize(Ctx);
  }

  /// A declaration of F, in another module.
  llvm::Function *declare(const FunctionDecl *F) {
    return cast<llvm::Function>(
        Generator->GetAddrOfGlobal(F, /*isForDefinition=*/false)
            ->stripPointerCasts());
  }

  /// The IR arguments that hold each parameter of D, in a function of type T.
  std::vector<std::pair<const ParmVarDecl *, unsigned>>
  argumentsOf(const Decl *D, llvm::FunctionType *T, StringRef Symbol) {
    std::vector<std::pair<const ParmVarDecl *, unsigned>> All;
    const CodeGen::CGFunctionInfo *Info = arrange(D);
    if (!Info)
      return All;
    // Hidden arguments come first, and a size follows each pass_object_size.
    std::vector<const ParmVarDecl *> Passed;
    for (const ParmVarDecl *P : parametersOf(D)) {
      Passed.push_back(P);
      Passed.resize(Passed.size() + P->hasAttr<PassObjectSizeAttr>());
    }
    Passed.insert(Passed.begin(), Info->arg_size() - Passed.size(), nullptr);
    unsigned Next = Info->getReturnInfo().isIndirect();
    for (auto [P, Arg] : llvm::zip(Passed, Info->arguments())) {
      Next += Arg.info.getPaddingType() != nullptr;
      if (P && Arg.info.isInAlloca())
        All.emplace_back(P, InAlloca);
      for (unsigned End = Next + countArguments(Arg); Next != End; ++Next)
        if (P)
          All.emplace_back(P, Next);
    }
    int Extra = T->getNumParams() - Next - Info->usesInAlloca();
    const auto *Ctor = dyn_cast<CXXConstructorDecl>(D);
    bool HasVirtualBases = Ctor && Ctor->getParent()->getNumVBases();
    // The base variant of such an inherited constructor takes no parameters.
    if (HasVirtualBases && Ctor->isInheritingConstructor() &&
        Symbol.contains("CI2"))
      return {};
    // Otherwise this is a thunk, or a call without a prototype.
    if (Extra != 0 && !(Extra == 1 && (HasVirtualBases || isa<BlockDecl>(D))))
      return {};
    // The VTT follows `this`. Microsoft's flag comes last, unless `...` does.
    bool IsLast =
        Ctor && Ctx.getTargetInfo().getCXXABI().isMicrosoft() && !T->isVarArg();
    for (auto &One : All)
      One.second += IsLast || One.second == InAlloca ? 0 : Extra;
    llvm::erase_if(All, [&](auto One) {
      return One.second != InAlloca && One.first->getType()->isPointerType() &&
             !T->getParamType(One.second)->isPointerTy();
    });
    return All;
  }
};

} // namespace llvm_attr
