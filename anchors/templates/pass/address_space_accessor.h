/// Whether a type or a value is a pointer into the address space ${number}, or
/// a vector of them. Operand is a pointer or a reference to either.
template <typename OperandT> bool is${name}(const OperandT &Operand) {
  struct Overloads {
    static Type *getType(const Type *Ty) { return Ty->getScalarType(); }
    static Type *getType(const Value *V) { return getType(V->getType()); }
    static Type *getType(const Type &Ty) { return getType(&Ty); }
    static Type *getType(const Value &V) { return getType(&V); }
  };
  auto *Pointer = dyn_cast<PointerType>(Overloads::getType(Operand));
  return Pointer && Pointer->getAddressSpace() == ${number};
}
