static void emit${name}Function(CodeGenModule &CGM, const Decl *D, const ${name}Attr *A, llvm::Function *F) {
${own_code.function | verbatim(2)}
}
