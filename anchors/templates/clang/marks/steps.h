{% set call = 'Call.' if tree.call_sites else 'Call->' %}
{% set at_index = 'AtIndex' if tree.function_helpers else '' %}
{% macro as_call(value) -%}
${'llvm::CallSite Call(' if tree.call_sites else 'auto *Call = dyn_cast<llvm::CallBase>('}${value});
{%- endmacro %}
{% macro stop_forcing() -%}
${'Call->removeFnAttr(' if tree.function_helpers else call ~ 'removeAttribute(FnIndex, '}llvm::Attribute::AlwaysInline);
{%- endmacro %}
{% if item == 'markDeclarations' %}
/// Marks the functions that were declared before they had the attribute.
inline void markDeclarations(const MarkUses &Uses) {
  for (const auto &Entry : Uses.Symbols) {
    auto *F = dyn_cast<llvm::Function>(Entry.first);
    bool IsOnResult = Uses.M.Flags & OnResult;
    if (F && IsOnResult && F->hasStructRetAttr()) {
      std::string Name = findAttr(Entry.second, Uses.M.Kind)->getSpelling();
      Uses.CGM.Error(Entry.second->getLocation(),
                     "'" + Name + "' is lost on a result in memory");
    }
    if (F && !(IsOnResult && F->getReturnType()->isVoidTy()))
      IRForm(Uses.CGM, Uses.M, Entry.second, F).addTo(*F, Uses.M);
  }
}
{% elif item == 'markCalls' %}
/// Marks the calls that were emitted before their callee had the attribute.
inline void markCalls(const MarkUses &Uses) {
  llvm::LLVMContext &Ctx = Uses.CGM.getLLVMContext();
  const unsigned FnIndex = llvm::AttributeList::FunctionIndex;
  for (const auto &Entry : Uses.Symbols) {
    auto *F = dyn_cast<llvm::Function>(Entry.first);
    if (!F || ((Uses.M.Flags & OnResult) && F->getReturnType()->isVoidTy()))
      continue;
    const auto *Callee = dyn_cast<FunctionDecl>(Entry.second);
    IRForm Form(Uses.CGM, Uses.M, Entry.second, F);
    for (llvm::User *U : F->users()) {
      ${as_call('U')}
      if (!Call || ${call}getCalledFunction() != F)
        continue;
      llvm::AttributeList List = ${call}getAttributes();
      List = List.addAttributes${at_index}(Ctx, Uses.M.getIndex(), Form.Attrs);
      ${call}setAttributes(List);
      if (!(Uses.M.Flags & KeepCalls))
        continue;
      ${stop_forcing()}
      ${call}addAttribute${at_index}(FnIndex, llvm::Attribute::NoInline);
      // The optimizer would replace printf by puts.
      if (Callee && Callee->getBuiltinID())
        ${call}addAttribute${at_index}(FnIndex, llvm::Attribute::NoBuiltin);
    }
  }
}
{% elif item == 'markCallees' %}
/// The optimizer may make an indirect call direct. Its callee then has the mark
/// of its calls, with ".calls" after each key.
inline void markCallees(const MarkUses &Uses) {
  bool IsLTO = Uses.CGM.getCodeGenOpts().PrepareForLTO;
  for (const auto &Entry : Uses.Symbols) {
    auto *F = dyn_cast<llvm::Function>(Entry.first);
    if (!F || !(F->hasAddressTaken() || (IsLTO && !F->hasLocalLinkage())))
      continue;
    IRForm Form(Uses.CGM, Uses.M, Entry.second, F);
    auto Attrs = llvm::AttributeSet::get(F->getContext(), Form.Attrs);
    for (llvm::Attribute A : Attrs) {
      // A keyword prints as `name` or `name(value)`.
      std::string Text = A.getAsString();
      auto Parts = StringRef(Text).rtrim(')').split('(');
      if (A.isStringAttribute())
        Parts = {A.getKindAsString(), A.getValueAsString()};
      F->addFnAttr((Parts.first + ".calls").str(), Parts.second);
    }
    if (Uses.M.Flags & KeepCalls)
      F->addFnAttr(llvm::Attribute::NoInline);
  }
}
{% elif item == 'markVariables' %}
/// Marks the variables that were declared before they had the attribute. One
/// that counts as used is not merged, split or shrunk.
inline void markVariables(const MarkUses &Uses) {
  llvm::LLVMContext &Ctx = Uses.CGM.getLLVMContext();
  StringRef Key = Uses.M.Key;
  for (llvm::GlobalVariable &GV : Uses.CGM.getModule().globals()) {
    if (const Decl *D = Uses.Symbols.lookup(&GV)) {
      IRForm Form(Uses.CGM, Uses.M, D, &GV);
      auto Attrs = llvm::AttributeSet::get(Ctx, Form.Attrs);
      GV.setAttributes(GV.getAttributes().addAttributes(Ctx, Attrs));
      if (Form.Node)
        GV.setMetadata(Key, Form.Node);
    }
    if (!GV.isDeclaration() && (GV.hasAttribute(Key) || GV.getMetadata(Key)))
      Uses.CGM.addCompilerUsedGlobal(&GV);
  }
}
{% elif item == 'checkAliasees' %}
/// An alias or an ifunc has no code or data of its own to mark.
inline void checkAliasees(const MarkUses &Uses) {
  for (const auto &Entry : Uses.Symbols) {
    auto *Alias = dyn_cast<llvm::GlobalAlias>(Entry.first);
    const Decl *D = Entry.second;
    if (!Alias && !D->hasAttr<IFuncAttr>())
      continue;
    llvm::GlobalValue *Target = Alias ? Alias->get${'Aliasee' if tree.aliasee_object else 'Base'}Object() : nullptr;
    if (const Decl *TargetDecl = Uses.Symbols.lookup(Target)) {
      IRForm Own(Uses.CGM, Uses.M, D, Alias);
      IRForm Other(Uses.CGM, Uses.M, TargetDecl, Target);
      if (Own.Attrs == Other.Attrs && Own.Node == Other.Node)
        continue;
    }
    std::string Name = findAttr(D, Uses.M.Kind)->getSpelling();
    std::string Message = "alias or ifunc has attribute '" + Name + "', ";
    Message += "but its target does not have it with the same arguments";
    Uses.CGM.Error(D->getLocation(), Message);
  }
}
{% elif item == 'keepDistinct' %}
/// Functions are merged unless their attributes differ, whatever their
/// metadata. A region from OpenMPIRBuilder does not inherit metadata either.
inline void keepDistinct(const MarkUses &Uses) {
  llvm::Module &M = Uses.CGM.getModule();
  StringRef Key = Uses.M.Key;
  for (llvm::Function &F : M) {
    llvm::Function *Owner = M.getFunction(F.getName().split("..omp_par").first);
    if (F.isDeclaration() || !Owner || !Owner->getMetadata(Key))
      continue;
    F.setMetadata(Key, Owner->getMetadata(Key));
    std::string File = M.getSourceFileName();
    F.addFnAttr((Key + ".owner").str(), File + ":" + F.getName().str());
  }
}
{% elif item == 'keepSignatures' %}
/// The optimizer does not change the parameters of a function that counts as
/// used, and does not specialize a copy of one that is noduplicate.
inline void keepSignatures(const MarkUses &Uses) {
  for (llvm::Function &F : Uses.CGM.getModule()) {
    if (F.isDeclarationForLinker() ||
        F.hasFnAttribute(llvm::Attribute::AlwaysInline))
      continue;
    MarkQuery Query = {Uses, F};
    if (Query.isOnParameter() ||
        ((Uses.M.Flags & NamesParameter) && Query.isOnFunction())) {
      Uses.CGM.addCompilerUsedGlobal(&F);
      F.addFnAttr(llvm::Attribute::NoDuplicate);
    }
  }
}
{% elif item == 'keepUninlined' %}
/// Keeps the code of marked functions out of their callers.
inline void keepUninlined(const MarkUses &Uses) {
  CodeGenModule &CGM = Uses.CGM;
  SymbolMap Forced = findSymbols(CGM, Uses.Names, attr::AlwaysInline);
  llvm::SmallPtrSet<llvm::Function *, 8> Kept;
  for (llvm::Function &F : CGM.getModule()) {
    MarkQuery Query = {Uses, F};
    if (F.isDeclaration() || !(Query.isOnFunction() || Query.isOnParameter()))
      continue;
    if (Forced.count(&F) && Query.isOnParameter())
      CGM.Error(Forced.lookup(&F)->getLocation(),
                "'always_inline' would lose the mark of a parameter");
    F.removeFnAttr(llvm::Attribute::AlwaysInline);
    F.addFnAttr(llvm::Attribute::NoInline);
    Kept.insert(&F);
  }

  // A call that is always_inline overrides noinline. So it must not be one if
  // its callee could turn out to be marked, here or in another file.
  {% if not tree.function_helpers %}
  const unsigned FnIndex = llvm::AttributeList::FunctionIndex;
  {% endif %}
  SymbolMap Flattened = findSymbols(CGM, Uses.Names, attr::Flatten);
  bool IsInReach = !Kept.empty() || CGM.getCodeGenOpts().PrepareForLTO;
  for (llvm::Function &F : CGM.getModule()) {
    if (!IsInReach && !Flattened.count(&F))
      continue;
    for (llvm::BasicBlock &BB : F) {
      for (llvm::Instruction &I : BB) {
        ${as_call('&I')}
        if (!Call)
          continue;
        llvm::Function *Callee = ${call}getCalledFunction();
        if (!Callee || Callee->isDeclaration() || Kept.count(Callee))
          ${stop_forcing()}
      }
    }
  }
}
{% else %}
/// Keeps the outliners from moving marked code to an unmarked function.
inline void keepUnoutlined(const MarkUses &Uses) {
  for (llvm::Function &F : Uses.CGM.getModule())
    if (!F.isDeclaration() && MarkQuery{Uses, F}.isOnFunction())
  {% if 'NoOutline' in tree.ir_record %}
      F.addFnAttr(llvm::Attribute::NoOutline);
  {% elif tree.no_outline_string %}
      F.addFnAttr("nooutline");
  {% else %}
      F.removeFnAttr(llvm::Attribute::MinSize);
  {% endif %}
}
{% endif %}
