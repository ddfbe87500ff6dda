//! Tests of importing attributes that fork maintainers wrote by hand.

use crate::properties::{CODE_FRAGMENTS, build_proptest_config};
use crate::support::*;
use llvm_attr::plan::Operation;
use proptest::{collection::vec, sample::select};

const CG_CALL: &str = "clang/lib/CodeGen/CGCall.cpp";
const DIAGNOSTICS_TD: &str = "clang/include/clang/Basic/DiagnosticSemaKinds.td";
const TARGET_CODEGEN: &str = "clang/lib/CodeGen/Targets/Own.cpp";

const SIMPLE_HANDLER: &str = "  let SimpleHandler = 1; // Own\n";

/// A repository with the hand-written attribute `Own`, added after its only commit.
struct Fork(Tree);

impl Fork {
    fn new(base_classes: &str, fields: &str) -> Self {
        let tree = Tree::new_repository();
        let record = format!(
            "def Own : {base_classes} {{\n  let Spellings = [Clang<\"own\">];\n  {fields}\n{SIMPLE_HANDLER}}}\n\ndef Naked "
        );
        tree.replace_in_file(ATTR_TD, "def Naked ", &record);
        Self(tree)
    }

    fn with_function_subject(fields: &str) -> Self {
        Self::new("InheritableAttr", &format!("let Subjects = SubjectList<[Function], ErrorDiag>;\n  {fields}"))
    }

    fn with_handler(self, body: &str) -> Self {
        let handler = format!(
            "static void handleOwn(Sema &Sem, Decl *D, const ParsedAttr &Attr) {{\n{}\n}}\n\n/// Hands",
            textwrap::indent(body, "  ")
        );
        self.0.replace_in_file(ATTR_TD, SIMPLE_HANDLER, "");
        self.0.replace_in_file(SEMA_DECL_ATTR, "/// Hands", &handler);
        self.0.replace_in_file(
            SEMA_DECL_ATTR,
            "  case ParsedAttr::AT_Hot:",
            "  case ParsedAttr::AT_Own:\n    handleOwn(S, D, AL);\n    break;\n  case ParsedAttr::AT_Hot:",
        );
        self
    }

    fn with_diagnostics(self, records: &str) -> Self {
        self.0.replace_in_file(DIAGNOSTICS_TD, "} // Semantic", &format!("{records}\n}} // Semantic"));
        self
    }

    fn with_call_lowering(self, code: &str) -> Self {
        self.0.replace_in_file(
            CG_CALL,
            "    if (TargetDecl->hasAttr<Cold",
            &format!("{code}\n    if (TargetDecl->hasAttr<Cold"),
        );
        self
    }

    fn with_definition_lowering(self, code: &str) -> Self {
        self.0.replace_in_file(CODEGEN_MODULE, "  if (D->hasAttr<Naked", &format!("{code}\n  if (D->hasAttr<Naked"));
        self
    }

    fn with_keyword(self, record: &str, keyword: &str, number: u32) -> Self {
        let tree = &self.0;
        tree.replace_in_file(
            KINDS_TD,
            "/// Seldom",
            &format!(
                "/// Is the fork's.\ndef {record} : EnumAttr<\"{keyword}\", IntersectPreserve, [FnAttr]>;\n\n/// Seldom"
            ),
        );
        tree.replace_in_file(
            BITCODES_HEADER,
            "  ATTR_KIND_COLD",
            &format!("  ATTR_KIND_MINE = {number},\n  ATTR_KIND_COLD"),
        );
        tree.replace_in_file(
            BITCODE_WRITER,
            "  case Attribute::Cold:",
            &format!("  case Attribute::{record}: return bitc::ATTR_KIND_MINE;\n  case Attribute::Cold:"),
        );
        tree.replace_in_file(
            BITCODE_READER,
            "  case bitc::ATTR_KIND_COLD:",
            &format!("  case bitc::ATTR_KIND_MINE: return Attribute::{record};\n  case bitc::ATTR_KIND_COLD:"),
        );
        self
    }

    /// Asserts that the imported spec contains `expected_keys`, applies to a tree without the
    /// attribute and is rejected by this one, and that the unimported items match
    /// `expected_unimported`. Returns the spec.
    #[track_caller]
    fn assert_import(&self, expected_keys: &[&str], expected_unimported: &[&str]) -> String {
        let imported = self.0.run_import(&["--since", "HEAD"]);
        let spec = imported.spec;
        expected_keys.iter().for_each(|key| assert!(spec.contains(key), "no `{key}` in:\n{spec}"));
        let is_reported =
            |(line, expected): (&String, &&str)| line.contains(expected) && spec.contains(&format!("#   {line}\n"));
        assert!(
            imported.unimported.len() == expected_unimported.len()
                && imported.unimported.iter().zip(expected_unimported).all(is_reported),
            "{spec}"
        );
        Tree::new_modern().apply_spec(&spec);
        self.0.assert_rejected_unchanged(|tree| {
            tree.run_with_spec(&["apply", "--update", "--force", "--no-commit"], &spec)
        });
        spec
    }
}

const ADD_ATTRIBUTE_CODE: &str = "D->addAttr(::new (Sem.Context) OwnAttr(Sem.Context, Attr));";
const CALL_LOWERING_CODE: &str = "if (TargetDecl->hasAttr<OwnAttr>())\n  FuncAttrs.addAttribute(llvm::Attribute::Own);";

#[test]
fn simple_attribute_imports_as_a_minimal_spec() {
    let fork = Fork::with_function_subject("")
        .with_handler(ADD_ATTRIBUTE_CODE)
        .with_keyword("Own", "own", 90)
        .with_call_lowering(CALL_LOWERING_CODE);
    assert_eq!(
        fork.assert_import(&[], &[]),
        "[[attribute]]\nspelling = \"own\"\nimported = true\ndoc = \"Is the fork's.\"\nir = { code = 90, preserve = false }\n"
    );
}

#[test]
fn bitcode_number_already_assigned_in_the_new_tree_is_rejected() {
    let fork = Fork::with_function_subject("").with_keyword("Own", "own", 90).with_call_lowering(CALL_LOWERING_CODE);
    let spec = fork
        .0
        .run_tool(&["import", "own"])
        .assert_success()
        .assert_stderr_contains("`ir.code` pins 1 bitcode number")
        .stdout;
    let newer_tree = Tree::new_modern();
    newer_tree.replace_in_file(BITCODES_HEADER, "  ATTR_KIND_COLD", "  ATTR_KIND_NEWER = 90,\n  ATTR_KIND_COLD");
    newer_tree
        .assert_spec_rejected(&spec)
        .assert_stderr_contains("90 is already assigned to ATTR_KIND_NEWER")
        .assert_stderr_contains("would misread your existing bitcode");
}

#[test]
fn unconnected_clang_and_llvm_attributes_are_not_linked() {
    let fork = Fork::new("InheritableAttr", "")
        .with_keyword("Own", "own", 90)
        .with_call_lowering(&textwrap::indent(CALL_LOWERING_CODE, "// "));
    fork.assert_import(&["subjects = []", "on = \"nowhere\""], &[]);
}

#[test]
fn keyword_with_a_different_record_name_is_imported() {
    let fork = Fork::with_function_subject("")
        .with_keyword("Mine", "own", 90)
        .with_call_lowering(&CALL_LOWERING_CODE.replace("::Own", "::Mine"));
    let spec = fork.assert_import(&["kind = \"existing\"", "name = \"Mine\"\nclang = false"], &[]);
    assert_eq!(fork.0.run_import(&["Own"]).spec, spec);
}

#[test]
fn checks_are_imported_as_keys_or_code_with_their_diagnostics() {
    let handler = "if (!Attr.checkAtLeastNumArgs(Sem, 1))\n  return;\nuint32_t N, Level = 3;\n\
        if (!Sem.checkUInt32Argument(Attr, Attr.getArgAsExpr(0), N))\n  return;\n\
        if (Attr.getNumArgs() > 1 && !Sem.checkUInt32Argument(Attr, Attr.getArgAsExpr(1), Level))\n  return;\n\
        if (N < 2 || N > 64) {\n  Sem.Diag(Attr.getLoc(), diag::err_theirs);\n  return;\n}\n\
        if (!getFunctionOrMethodResultType(D)->isVoidType()) {\n  Sem.Diag(Attr.getLoc(), diag::err_theirs);\n  return;\n}\n\
        if (checkAttrMutualExclusion<HotAttr>(Sem, D, Attr))\n  return;\n\
        if (N % 2) {\n  // N is odd.\n  Sem.Diag(Attr.getLoc(), diag::err_odd) << Attr << N;\n  return;\n}\n\
        D->addAttr(::new (Sem.Context) OwnAttr(Sem.Context, Attr, N, Level));\nD->addAttr(ColdAttr::CreateImplicit(Sem.Context));";
    let fork = Fork::with_function_subject("let Args = [UnsignedArgument<\"Line\">, UnsignedArgument<\"Level\", 1>];")
        .with_handler(handler)
        .with_diagnostics("def err_odd : Error<\"%0 has the odd \"\n  \"line %1\">;");
    let keys = [
        "{ name = \"Line\", type = \"unsigned\", min = 2, max = 64, dependent = false }",
        "{ name = \"Level\", type = \"unsigned\", default = 3, dependent = false }",
        "excludes = [\"Hot\"]\nimplies = [\"Cold\"]\nrequires = [\"returns_void\"]",
        "if (Line % 2) {\n  // N is odd.\n  S.Diag(Loc, diag::err_own_odd) << \"'own'\" << Line;\n  return false;\n}",
        "name = \"err_own_odd\"\ntext = \"%0 has the odd line %1\"",
    ];
    fork.assert_import(&keys, &[]);
    assert!(fork.0.run_tool(&["import", "own"]).stderr.starts_with("Each attribute with arguments: differs"));
}

#[test]
fn a_warning_does_not_become_an_error() {
    let check = "if (!hasFunctionProto(D)) {\n  Sem.Diag(Attr.getLoc(), diag::warn_own_old);\n  return;\n}\n";
    let fork = Fork::with_function_subject("").with_handler(&(check.to_owned() + ADD_ATTRIBUTE_CODE));
    let fork = fork.with_diagnostics("def warn_own_old : Warning<\"is old\">, InGroup<IgnoredAttributes>;");
    let spec = fork.assert_import(&["diag::warn_own_old);\n  return false;"], &["becomes -Wown-old"]);
    assert!(!spec.contains("requires"));
}

#[test]
fn fork_dependent_check_and_subsequent_checks_are_not_imported() {
    let second_check = "if (!hasFunctionProto(D)) {\n  Sem.Diag(Attr.getLoc(), diag::err_theirs);\n  return;\n}\n";
    for first_check in [
        "if (isSpecial(D))\n  return;\n",
        "if (Sem.getLangOpts().Special)\n  return;\n",
        "if (cast<NamedDecl>(D)->getName().startswith(\"a\"))\n  return;\n",
        "if (Attr.isDeclspecAttribute())\n  return;\n",
        "if (!D) {\n  Sem.Diag(Attr.getLoc(), diag::err_not_found);\n  return;\n}\n",
    ] {
        let fork =
            Fork::with_function_subject("").with_handler(&[first_check, second_check, ADD_ATTRIBUTE_CODE].concat());
        let spec = fork.assert_import(&[], &[first_check.lines().next().unwrap(), "if (!hasFunctionProto(D))"]);
        assert!(!spec.contains("requires") && !spec.contains("check ="), "{spec}");
    }
}

#[test]
fn value_modified_by_the_handler_is_not_imported_as_the_argument() {
    let handler = "uint32_t N;\nif (!Sem.checkUInt32Argument(Attr, Attr.getArgAsExpr(0), N))\n  return;\nif (N > 8)\n  N = 8;\n\
                   D->addAttr(::new (Sem.Context) OwnAttr(Sem.Context, Attr, N * 2));";
    Fork::with_function_subject("let Args = [UnsignedArgument<\"Size\">];")
        .with_handler(handler)
        .assert_import(&[], &["the Sema handler was not read: lines 38 to 45"]);
}

#[test]
fn check_combined_with_argument_parsing_is_reported() {
    let handler = "StringRef Text;\nif (!Sem.checkStringLiteralArgumentAttr(Attr, 0, Text) || Text.empty())\n  return;\n\
                   D->addAttr(::new (Sem.Context) OwnAttr(Sem.Context, Attr, Text));";
    Fork::with_function_subject("let Args = [StringArgument<\"Text\">];")
        .with_handler(handler)
        .assert_import(&[], &["the Sema handler was not read: lines 38 to 43"]);
}

#[test]
fn target_string_attribute_is_traced_into_the_back_end() {
    let fields = "let Subjects = SubjectList<[Function]>;\n  let Args = [StringArgument<\"Bank\">];";
    let fork = Fork::new("InheritableAttr, TargetSpecificAttr<TargetRISCV>", fields);
    fork.0.write_file(
        TARGET_CODEGEN,
        "struct Info {\n  void setTargetAttributes(const Decl *D, llvm::GlobalValue *GV) const override {\n    if (GV->isDeclaration())\n      return;\n    \
         const auto *FD = dyn_cast_or_null<FunctionDecl>(D);\n    if (!FD) return;\n    auto *Fn = cast<llvm::Function>(GV);\n    \
         if (const auto *Own = FD->getAttr<OwnAttr>()) {\n      Fn->addFnAttr(\"own-bank\", Own->getBank());\n      Fn->setAlignment(llvm::Align(4));\n      \
         }\n    if (FD->hasAttr<OwnAttr>()) {\n      const char *Level;\n      levelOf(FD, Level);\n      \
         Fn->addFnAttr(\"own-level\", Level);\n    }\n  }\n};\n",
    );
    fork.0.write_file("llvm/lib/Target/Own/Frames.cpp", "// \"own-bank\"\nbool Is = has(\"own-bank\");\n");
    let keys = [
        "wrong_subject = \"warning\"\ntargets = [\"RISCV\"]",
        "ir = { name = \"own-bank\", on = \"definition\", preserve = false }",
        "function = \"F->setAlignment(llvm::Align(4));\"",
    ];
    fork.assert_import(
        &keys,
        &[
            "Own.cpp:13: CodeGen statement not imported: const char *Level;",
            "levelOf(FD, Level);",
            "own-level",
            "Frames.cpp:2: references the attribute",
        ],
    );
}

#[test]
fn conditional_lowering_is_not_inferred() {
    for code in [
        "if (TargetDecl->hasAttr<OwnAttr>() && CodeGenOpts.Own)\n  FuncAttrs.addAttribute(\"is-own\");",
        "if (CodeGenOpts.Own) {\n  if (TargetDecl->hasAttr<OwnAttr>())\n    FuncAttrs.addAttribute(\"is-own\");\n}",
        "if (Other) {\n} else if (TargetDecl->hasAttr<OwnAttr>())\n  FuncAttrs.addAttribute(\"is-own\");",
        "if (Caller->hasAttr<OwnAttr>())\n  FuncAttrs.addAttribute(\"is-own\");",
        "if (!TargetDecl->hasAttr<OwnAttr>())\n  FuncAttrs.addAttribute(\"is-own\");",
        "#ifdef OWN\nif (TargetDecl->hasAttr<OwnAttr>())\n  FuncAttrs.addAttribute(\"is-own\");\n#endif",
    ] {
        let imported = Fork::with_function_subject("").with_call_lowering(code).0.run_import(&["own"]);
        assert!(
            imported.spec.contains("ir.kind = \"none\"") && !imported.spec.contains("function ="),
            "{}",
            imported.spec
        );
        assert!(imported.unimported.iter().any(|line| line.contains("hasAttr<OwnAttr>")), "{code}");
    }
}

#[test]
fn subjects_that_the_fork_does_not_mark_stay_unmarked() {
    let fork = Fork::new("InheritableAttr", "")
        .with_definition_lowering("if (D->hasAttr<OwnAttr>())\n  B.addAttribute(\"own\");");
    fork.assert_import(&["ir.kind = \"none\"", "function = 'F->addFnAttr(\"own\");'"], &[]);
}

#[test]
fn record_is_resolved_through_fork_defined_classes() {
    let tree = Tree::new_repository();
    let records = "class Acme<string w> : CXX11<\"acme\", \"acme_\" # w>;\nclass Knob<string n> : IntArgument<n>;\n\
                   class AcmeAttr<string w> : InheritableAttr {\n  let Spellings = [GNU<w>, Acme<w>, RegularKeyword<\"__own\">];\n}\n\
                   let Subjects = SubjectList<[Var], ErrorDiag> in {\ndef Own : AcmeAttr<\"own\"> {\n  let Args = [Knob<\"depth\">];\n  let LateParsed = 1;\n}\n}\n";
    tree.replace_in_file(ATTR_TD, "def Naked ", &format!("{records}def Naked "));
    let keys = [
        "syntax = [\"gnu\"]\nforms = [\"[[acme::acme_own]] in C++\"]\nkeyword = \"__own\"\nsubjects = [\"Var\"]",
        "name = \"Depth\", type = \"int\"",
    ];
    Fork(tree).assert_import(
        &keys,
        &["the keyword becomes a macro", "no `case` leads to one", "no spec key corresponds to `LateParsed`"],
    );
}

#[test]
fn fork_defined_subject_target_and_language_are_imported() {
    let fork = Fork::new(
        "InheritableAttr, TargetSpecificAttr<TargetAcme>",
        "let Subjects = SubjectList<[Odd]>;\n  let LangOpts = [Bare];",
    );
    let records = "def Odd : SubsetSubject<Var, [{S->isOdd() &&\n     S->isConstexpr()}], \"odd variables\">;\n\
                   def TargetAcme : TargetArch<[\"lanai\"]>;\ndef Bare : LangOpt<\"Freestanding\">;\nclass Attr ";
    fork.0.replace_in_file(ATTR_TD, "class Attr ", records);
    let keys = [
        "targets = [\"lanai\"]\nlanguages = [\"Freestanding\"]",
        "name = \"Odd\"\nbase = \"Var\"\ncondition = \"\"\"\nS->isOdd() &&\nS->isConstexpr()\n\"\"\"\nlabel = \"odd variables\"",
    ];
    fork.assert_import(&keys, &[]);
}

#[test]
fn case_is_followed_into_any_file() {
    let fork = Fork::with_function_subject("let Args = [ExprArgument<\"Depth\">];");
    fork.0.replace_in_file(ATTR_TD, SIMPLE_HANDLER, "");
    fork.0.write_file(
        "clang/lib/Sema/SemaAcme.cpp",
        "static void handleOwn(Sema &S, Decl *D, const ParsedAttr &A) {\n  if (!hasFunctionProto(D)) {\n    \
         S.Diag(A.getLoc(), diag::err_theirs);\n    return;\n  }\n  \
         D->addAttr(::new (S.Context) OwnAttr(S.Context, A, A.getArgAsExpr(0)));\n}\n\n\
         bool handleAcme(Sema &S, Decl *D, const ParsedAttr &A) {\n  switch (A.getKind()) {\n  \
         case ParsedAttr::AT_Own:\n    handleOwn(S, D, A);\n    return true;\n  }\n}\n",
    );
    fork.assert_import(&["requires = [\"prototype\"]"], &[]);
}

#[test]
fn lowering_is_read_through_a_helper() {
    let fork = Fork::with_function_subject("").with_definition_lowering("addOwnMark(D, F);");
    let helper = "static void addOwnMark(const Decl *D, llvm::Function *Fn) {\n  \
                  if (D->hasAttr<OwnAttr>())\n    Fn->addFnAttr(\"is-own\");\n}\n\nvoid addTarget";
    fork.0.replace_in_file(CODEGEN_MODULE, "void addTarget", helper);
    fork.assert_import(&["kind = \"string\", name = \"is-own\", on = \"definition\", preserve = false }"], &[]);
}

#[test]
fn attribute_brings_the_language_option_that_it_needs() {
    let tree = Fork::with_function_subject("let LangOpts = [Acme];").0;
    tree.replace_in_file(ATTR_TD, "class Attr ", "def Acme : LangOpt<\"Acme\">;\nclass Attr ");
    tree.replace_in_file(
        "clang/include/clang/Basic/LangOptions.def",
        "ENUM_",
        "LANGOPT(Acme, 1, 0, \"Acme C\")\nENUM_",
    );
    let flag = "defm acme : BoolFOption<\"acme-c\", LangOpts<\"Acme\">, DefaultFalse>;\ndef fno_rtti";
    tree.replace_in_file("clang/include/clang/Driver/Options.td", "def fno_rtti", flag);
    for selector in [&["own"][..], &["--since", "HEAD"]] {
        let spec = tree.run_import(selector).spec;
        assert!(spec.contains("[[option]]\n") && spec.contains("flag = \"acme-c\""), "{spec}");
        Tree::new_modern().apply_spec(&spec);
    }
}

#[test]
fn spec_says_that_apply_refuses_it() {
    let fork = Fork::new("InheritableAttr, TargetSpecificAttr<TargetAcme>", "");
    fork.0.replace_in_file(ATTR_TD, "class Attr ", "def TargetAcme : TargetArch<[\"acme\"]>;\nclass Attr ");
    fork.0.replace_in_file("llvm/include/llvm/TargetParser/Triple.h", "lanai,", "lanai, acme,");
    let imported = fork.0.run_import(&["--since", "HEAD"]);
    Tree::new_modern().assert_spec_rejected(&imported.spec);
    assert!(imported.unimported[0].contains("`apply` refuses"), "{}", imported.spec);
}

#[test]
fn crlf_and_byte_order_mark_do_not_affect_the_import() {
    let check = "if (!D) {\n  Sem.Diag(Attr.getLoc(), diag::err_theirs);\n  return;\n}\n";
    let tree = Fork::with_function_subject("")
        .with_handler(&(check.to_owned() + ADD_ATTRIBUTE_CODE))
        .with_keyword("Own", "own", 90)
        .with_call_lowering(CALL_LOWERING_CODE)
        .0;
    let expected = tree.run_import(&["own", "noinline"]).spec;
    for (path, text) in tree.read_files() {
        tree.write_file(&path, format!("\u{feff}{}", text.replace('\n', "\r\n")));
    }
    assert_eq!(tree.run_import(&["own", "noinline"]).spec, expected);
}

#[test]
fn a_transcribed_spec_adds_no_second_lowering_or_handler() {
    let spec = "[[attribute]]\nspelling = 'own'\ndoc = 'Is mine.'\nir.kind = 'string'\n";
    let force_update = |tree: &Tree| tree.run_with_spec(&["apply", "--update", "--force", "--no-commit"], spec);
    let fork_with_lowering = Fork::with_function_subject("")
        .with_definition_lowering("if (D->hasAttr<OwnAttr>() && F)\n  F->addFnAttr(\"own\");");
    fork_with_lowering
        .0
        .assert_rejected_unchanged(force_update)
        .assert_stderr_contains("already lowers Own")
        .assert_stderr_contains("CodeGenModule.cpp:");
    Fork::with_function_subject("")
        .with_handler(ADD_ATTRIBUTE_CODE)
        .0
        .assert_rejected_unchanged(force_update)
        .assert_stderr_contains("already handles Own");
    force_update(&Fork::with_function_subject("").0).assert_success();
}

proptest::proptest! {
    #![proptest_config(build_proptest_config(8))]

    #[test]
    fn corrupted_tree_is_imported_or_rejected(
        mutations in vec((select(&[ATTR_TD, DOCS_TD, KINDS_TD, SEMA_DECL_ATTR, CG_CALL, CODEGEN_MODULE][..]), 0.0..1.0, 0..12usize, select(CODE_FRAGMENTS)), 1..12),
    ) {
        let check = "if (!D) {\n  Sem.Diag(Attr.getLoc(), diag::err_theirs);\n  return;\n}\n";
        let tree = Fork::with_function_subject("").with_handler(&(check.to_owned() + ADD_ATTRIBUTE_CODE)).with_keyword("Own", "own", 90).with_call_lowering(CALL_LOWERING_CODE).0;
        tree.execute_plan(&std::fs::read_to_string(get_spec_path("vocabulary")).unwrap(), Operation::Apply).unwrap();
        for (path, relative_offset, length, fragment) in mutations {
            let mut bytes = tree.read_file(path).into_bytes();
            let start = (bytes.len() as f64 * relative_offset) as usize;
            bytes.splice(start..bytes.len().min(start + length), fragment.bytes());
            tree.write_file(path, bytes);
        }
        let output = tree.run_tool(&["import", "--all"]);
        assert!(matches!(output.exit_code, Some(0 | 1)), "{}", output.stderr);
        output.stdout.parse::<toml::Table>().unwrap();
    }
}
