// Finds the marks that hold for a declaration or a statement, and reports
// those that cannot stand together.

#pragma once

#include "Names.h"
#include "Values.h"
#include "clang/AST/DeclTemplate.h"
#include "clang/Basic/SourceManager.h"
#include <map>
#include <set>

namespace llvm_attr {

using Uses = std::vector<Use>;

inline Uses only(Spec Of, Uses All) {
  llvm::erase_if(All, [&](const Use &One) { return !(One.Of == Of); });
  return All;
}

/// The last one first.
inline std::vector<const Decl *> declarationsOf(const Decl *D) {
  std::vector<const Decl *> All;
  const auto *Parameter = dyn_cast<ParmVarDecl>(D);
  const auto *Owner = Parameter ? cast<Decl>(D->getDeclContext()) : nullptr;
  size_t Index =
      llvm::find(parametersOf(Owner), D) - parametersOf(Owner).begin();
  if (Index < parametersOf(Owner).size()) {
    for (const Decl *Each : declarationsOf(Owner))
      if (Index < parametersOf(Each).size())
        All.push_back(parametersOf(Each)[Index]);
    return All;
  }
  for (const Decl *Each : D->getMostRecentDecl()->redecls())
    All.push_back(Each);
  return All;
}

/// While it lives, a diagnostic tells which instantiation D is part of.
class Instantiation {
  std::optional<Sema::InstantiatingTemplate> Note;

public:
  Instantiation(Sema &S, const Decl *D, bool IsInBody) {
    for (; D && !S.inTemplateInstantiation();
         D = cast_or_null<Decl>(D->getDeclContext())) {
      SourceLocation Point;
      const auto *F = dyn_cast<FunctionDecl>(D);
      if (F && (IsInBody || F->isFunctionTemplateSpecialization()))
        Point = F->getPointOfInstantiation();
      else if (const auto *V = dyn_cast<VarTemplateSpecializationDecl>(D))
        Point = V->getPointOfInstantiation();
      else if (const auto *C = dyn_cast<ClassTemplateSpecializationDecl>(D))
        Point = C->getPointOfInstantiation();
      if (Point.isValid())
        Note.emplace(S, Point, const_cast<Decl *>(D));
      IsInBody = !isa<ParmVarDecl>(D);
    }
  }
};

class Reader {
  Sema &S;
  /// By the place and the arguments, which a carrier's copies share.
  std::map<std::pair<SourceLocation, std::vector<Expr *>>,
           std::optional<std::vector<Value>>>
      Evaluated;
  std::set<std::pair<SourceLocation, SourceLocation>> Reported;

  /// Each pair of places is reported once.
  bool isNews(SourceLocation One, SourceLocation Other) {
    return Reported.insert(std::minmax(One, Other)).second;
  }

  Uses read(ArrayRef<const Attr *> Attrs, const Decl *D, bool Inherited) {
    Uses All;
    for (const Attr *A : Attrs) {
      std::optional<Written> One = Written::of(A);
      Spec Of = One ? findSpec(One->Name) : nullptr;
      if (!Of || A->isInherited() != Inherited || One->isDependent())
        continue;
      auto [At, IsNew] = Evaluated.try_emplace({A->getLocation(), One->Values});
      if (IsNew || One->Values.empty())
        At->second =
            Evaluator(S, Of, A->getLocation(), D).evaluate(One->Values);
      if (At->second)
        All.push_back({Of, A, *At->second});
    }
    return All;
  }

  /// Within a list the first value wins, and across declarations the last.
  void merge(Uses &Kept, const Uses &Earlier) {
    size_t Front = 0;
    for (const Use &One : Earlier) {
      Uses Rivals = only(One.Of, Kept);
      if (llvm::is_contained(Rivals, One))
        continue;
      if (Rivals.empty() || One.Of->IsRepeatable) {
        Kept.insert(Kept.begin() + Front++, One);
        continue;
      }
      SourceLocation First = One.location(), Last = Rivals[0].location();
      if (S.SourceMgr.isBeforeInTranslationUnit(Last, First))
        std::swap(First, Last);
      if (isNews(First, Last)) {
        S.Diag(Last, diag::warn_duplicate_attribute) << nameOf(S, One.Of);
        S.Diag(First, diag::note_previous_attribute);
      }
    }
  }

  static ArrayRef<const Attr *> attrsOf(const Decl *D) {
    return {D->attr_begin(), D->attr_end()};
  }

  /// The attribute of that record, ours or Clang's.
  static const Attr *find(StringRef Name, ArrayRef<const Attr *> Attrs) {
    std::optional<attr::Kind> Kind =
        findSpec(Name) ? std::nullopt : findBuiltIn(Name);
    for (const Attr *A : llvm::reverse(Attrs))
      if (std::optional<Written> Ours = Written::of(A);
          Ours ? Ours->Name.equals_insensitive(Name) : A->getKind() == Kind)
        return A;
    return nullptr;
  }

  static const Attr *find(StringRef Name, const Decl *D) {
    for (const Decl *Each : declarationsOf(D))
      if (const Attr *A = find(Name, attrsOf(Each)))
        return A;
    return nullptr;
  }

  IdentifierInfo *spellingOf(const Attr *A) {
    if (std::optional<Written> Ours = Written::of(A))
      return nameOf(S, findSpec(Ours->Name));
    return &S.Context.Idents.get(A->getSpelling());
  }

  void exclude(const Attr *First, const Attr *Last) {
    if (!Last || !isNews(First->getLocation(), Last->getLocation()))
      return;
    if (Last->getLocation().isInvalid() ||
        S.SourceMgr.isBeforeInTranslationUnit(Last->getLocation(),
                                              First->getLocation()))
      std::swap(First, Last);
    S.Diag(Last->getLocation(), diag::err_attributes_are_not_compatible)
        << spellingOf(Last) << spellingOf(First) << /*IsKeyword=*/false;
    S.Diag(First->getLocation(), diag::note_conflicting_attribute);
  }

  /// Between one of LLVM's own attributes and those of Clang that it meets.
  bool losesAContest(const Use &One, const Decl *D) {
    for (const ConflictSpec &Contest : One.Of->Conflicts) {
      const Attr *Loser = find(Contest.Loser, D);
      const Attr *Winner = find(Contest.Winner, D);
      if (!Loser || !Winner)
        continue;
      if (isNews(Loser->getLocation(), Winner->getLocation())) {
        S.Diag(Loser->getLocation(), diag::warn_attribute_ignored)
            << spellingOf(Loser);
        S.Diag(Winner->getLocation(), diag::note_conflicting_attribute);
      }
      if (Written::of(Loser))
        return true;
    }
    return false;
  }

public:
  explicit Reader(Sema &S) : S(S) {}

  /// Those that are written on any declaration of D.
  Uses own(const Decl *D) {
    Uses Kept;
    std::vector<const Decl *> All = declarationsOf(D);
    if (llvm::none_of(All, [](const Decl *Each) { return carries(Each); }))
      return Kept;
    Instantiation Context(S, D, /*IsInBody=*/false);
    Uses Listed;
    for (bool Inherited : {false, true}) {
      for (const Decl *Each : All) {
        Uses Found;
        for (const Use &One : read(attrsOf(Each), Each, Inherited))
          (One.isListed() ? Listed : Found).push_back(One);
        merge(Kept, Found);
      }
    }
    // A mark in the source wins over a list file.
    llvm::erase_if(Listed,
                   [&](const Use &One) { return !only(One.Of, Kept).empty(); });
    merge(Kept, Listed);
    llvm::erase_if(Kept, [&](const Use &One) { return losesAContest(One, D); });
    return Kept;
  }

  /// With those that a member function has from its class.
  Uses of(const Decl *D) {
    Uses All = own(D);
    const auto *Method = dyn_cast<CXXMethodDecl>(D);
    for (const Use &Cover : Method ? own(Method->getParent()) : Uses()) {
      bool OptsOut = !Cover.Of->CoversMembers || find(Cover.Of->Name, D);
      for (StringRef Name : Cover.Of->Exclusions)
        OptsOut |= find(Name, D) != nullptr;
      if (OptsOut)
        continue;
      All.push_back(Cover);
      for (StringRef Name : Cover.Of->Attached)
        if (Spec Peer = findSpec(Name); Peer && !find(Name, D))
          All.push_back({Peer, Cover.Carrier, {}});
    }
    return All;
  }

  /// Those of a statement in the body of Owner.
  Uses of(const AttributedStmt *St, const Decl *Owner) {
    Instantiation Context(S, Owner, /*IsInBody=*/true);
    Uses Kept;
    merge(Kept, read(St->getAttrs(), nullptr, /*Inherited=*/false));
    for (const Use &One : Kept)
      for (StringRef Name : One.Of->Exclusions)
        exclude(One.Carrier, find(Name, St->getAttrs()));
    return Kept;
  }

  /// What is known only once all declarations of D are complete.
  void checkCompanions(const Decl *D) {
    for (const Use &One : own(D))
      for (StringRef Name : One.Of->Exclusions)
        exclude(One.Carrier, find(Name, D));
    for (const Use &One : read(attrsOf(D), D, /*Inherited=*/false)) {
      std::vector<DiagnosticSpec> Errors = One.Of->Diagnostics;
      llvm::erase_if(
          Errors, [](DiagnosticSpec E) { return !E.Name.contains("_needs_"); });
      for (auto [Name, Error] : llvm::zip(One.Of->Needs, Errors)) {
        const Attr *Needed = find(Name, attrsOf(D));
        if ((!Needed || Needed->isInherited()) && isNews(One.location(), {}))
          reject(S, One.Of, One.location(), Error.Name.split('_').second);
      }
    }
  }
};

} // namespace llvm_attr
