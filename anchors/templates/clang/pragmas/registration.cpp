  if (!AttributePragmas) {
    using namespace attribute_pragmas;
    AttributePragmas = std::make_shared<AttributePragmaState>();
    auto GetState = [](Preprocessor &PP) -> PragmaState * {
      return PP.isPreprocessedOutput() ? nullptr : PP.AttributePragmas.get();
    };
    ArrayRef<PragmaSyntax> Syntaxes = getPragmaSyntaxes();
    for (const auto &Name : NamespaceHandler::listNames(Syntaxes))
      AddPragmaHandler(new NamespaceHandler(Name.getKey(), Syntaxes, GetState));
  }
