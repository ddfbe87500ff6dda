// Clang turns `code_align` into an entry of a loop's metadata. A marked loop
// gets one whose value stands for its marks, which then take its place.

#pragma once

#include "Reader.h"
#include "clang/AST/StmtOpenMP.h"
#include "llvm/Support/xxhash.h"

namespace llvm_attr {

class Loops {
  Sema &S;
  Reader &Marks;

  void rejectRewritten(OMPLoopBasedDirective *Directive, const Decl *Owner) {
    Stmt *St = Directive->getRawStmt();
    for (unsigned Left = Directive->getLoopsNumber(); St && Left;) {
      if (auto *Marked = dyn_cast<AttributedStmt>(St)) {
        for (const Use &One : Marks.of(Marked, Owner))
          reject(S, One.Of, One.location(), "plain_loop");
        St = Marked->getSubStmt();
      } else if (auto *Block = dyn_cast<CompoundStmt>(St)) {
        auto Inner = llvm::find_if(Block->body(), [](Stmt *Each) {
          return isa<ForStmt, CXXForRangeStmt>(Each->IgnoreContainers());
        });
        St = Inner == Block->body_end() ? nullptr : *Inner;
      } else if (auto *Canonical = dyn_cast<OMPCanonicalLoop>(St)) {
        St = Canonical->getLoopStmt();
      } else {
        auto *For = dyn_cast<ForStmt>(St);
        auto *Range = dyn_cast<CXXForRangeStmt>(St);
        St = For ? For->getBody() : Range ? Range->getBody() : nullptr;
        --Left;
      }
    }
  }

  /// Equal marks get an equal number, so it holds in a precompiled header too.
  Stmt *numbered(AttributedStmt *St, const Decl *Owner) {
    Entry Loop = {Marks.of(St, Owner), 0};
    llvm::erase_if(Loop.Marks,
                   [](const Use &One) { return !One.Of->MarksLoops; });
    if (Loop.Marks.empty())
      return St;
    bool IsNumbered = false;
    for (const Attr *A : llvm::reverse(St->getAttrs())) {
      const auto *Align = dyn_cast<CodeAlignAttr>(A);
      uint64_t Value = Align ? Align->getAlignment()
                                   ->EvaluateKnownConstInt(S.Context)
                                   .getZExtValue()
                             : 0;
      IsNumbered |= Value >= FirstNumber;
      Loop.Alignment = Value && Value < FirstNumber ? Value : Loop.Alignment;
    }
    std::string Key = std::to_string(Loop.Alignment);
    for (const Use &One : Loop.Marks) {
      Key += '\n' + One.Of->Name.str();
      for (const Value &V : One.Values)
        Key += '\0' + V.Text.str() + '\0' + std::to_string(V.Number);
    }
    unsigned Number = FirstNumber + llvm::xxh3_64bits(Key) % FirstNumber;
    ByNumber.try_emplace(Number, Loop);
    if (IsNumbered)
      return St;
    // Code generation takes the first.
    SmallVector<const Attr *> Attrs = {CodeAlignAttr::CreateImplicit(
        S.Context, createConstant(S.Context, Number))};
    Attrs.append(St->getAttrs().begin(), St->getAttrs().end());
    return AttributedStmt::Create(S.Context, St->getAttrLoc(), Attrs,
                                  St->getSubStmt());
  }

public:
  /// Far above any alignment.
  static constexpr unsigned FirstNumber = 1 << 30;

  struct Entry {
    Uses Marks;
    /// That of the programmer's own `code_align`, or 0.
    unsigned Alignment;
  };
  std::map<unsigned, Entry> ByNumber;

  Loops(Sema &S, Reader &Marks) : S(S), Marks(Marks) {}

  /// Checks and numbers the marked statements below St.
  void prepare(Stmt *St, const Decl *Owner) {
    if (auto *Directive = dyn_cast<OMPLoopBasedDirective>(St))
      rejectRewritten(Directive, Owner);
    for (Stmt *&Child : St->children()) {
      if (auto *Marked = dyn_cast_or_null<AttributedStmt>(Child))
        Child = numbered(Marked, Owner);
      if (Child)
        prepare(Child, Owner);
    }
  }
};

} // namespace llvm_attr
