static void emit${name}Global(CodeGenModule &CGM, const VarDecl *D, const ${name}Attr *A, llvm::GlobalVariable *GV) {
${own_code.global | verbatim(2)}
}
