//! Calling conventions and address spaces in a tree. The behaviour suite runs their code.

use crate::support::*;

const CALLING_CONV_HEADER: &str = "llvm/include/llvm/IR/CallingConv.h";
const MACHINE_FUNCTION: &str = "llvm/lib/CodeGen/MachineFunction.cpp";
const X86_TD: &str = "llvm/lib/Target/X86/X86CallingConv.td";
const X86_REGISTER_INFO: &str = "llvm/lib/Target/X86/X86RegisterInfo.cpp";
const UPDATE_ARGS: [&str; 3] = ["apply", "--update", "--no-commit"];
const REMOVE_ARGS: [&str; 2] = ["remove", "--no-commit"];

/// The edits of a complete hand-written convention: (path, the code that follows, the new code, the check that misses it).
#[rustfmt::skip]
const HAND_EDITS: [(&str, &str, &str, &str); 19] = [
    ("clang/include/clang/Basic/Specifiers.h", "  };\n\n  inline", "    CC_LeanCall,\n", ""),
    ("clang/lib/Sema/SemaType.cpp", "  default\n", "  case ParsedAttr::AT_LeanCall: \\\n", "convention_is_a_type_attribute"),
    ("clang/lib/Sema/SemaType.cpp", "  default:\n    return nullptr", "  case ParsedAttr::AT_LeanCall:\n    return create(Attr);\n", "convention_has_a_type_attribute"),
    (SEMA_DECL_ATTR, "  default:\n    break;\n  }\n\n  switch (A)", "  case ParsedAttr::AT_LeanCall:\n    CC = CC_LeanCall;\n    break;\n", "convention_is_selected"),
    (SEMA_DECL_ATTR, "  case ParsedAttr::AT_Cold:", "  case ParsedAttr::AT_LeanCall:\n", "convention_is_dispatched"),
    ("clang/lib/AST/Type.cpp", "  default:", "  case attr::LeanCall:\n    return true;\n", "convention_is_known_to_types"),
    ("clang/lib/AST/Type.cpp", "  case CC_C:", "  case CC_LeanCall: return \"lean_call\";\n", "convention_has_a_name"),
    ("clang/lib/AST/TypePrinter.cpp", "  case attr::Naked:", "  case attr::LeanCall:\n", "convention_attribute_is_printed"),
    ("clang/lib/AST/TypePrinter.cpp", "    case CC_C:", "    case CC_LeanCall:\n", "convention_is_printed"),
    ("clang/lib/AST/ItaniumMangle.cpp", "  case CC_C:", "  case CC_LeanCall:\n", "convention_is_mangled"),
    ("clang/lib/CodeGen/CGDebugInfo.cpp", "  case CC_C:", "  case CC_LeanCall:\n", "convention_is_in_debug_info"),
    ("clang/lib/CodeGen/CGCall.cpp", "  default:\n    return 0;", "  case CC_LeanCall: return llvm::CallingConv::LeanCall;\n", "convention_is_lowered"),
    (CALLING_CONV_HEADER, "    /// The highest", "    LeanCall = 30,\n\n", ""),
    ("llvm/lib/IR/AsmWriter.cpp", "  default:", "  case CallingConv::LeanCall: Out << \"lean_callcc\"; break;\n", ""),
    ("llvm/lib/AsmParser/LLLexer.cpp", "  KEYWORD(read);", "  KEYWORD(lean_callcc);\n", "convention_keyword_is_parsed"),
    ("llvm/lib/AsmParser/LLParser.cpp", "  default:\n    return false;", "  case lltok::kw_lean_callcc: CC = CallingConv::LeanCall; break;\n", "convention_keyword_is_parsed"),
    (X86_TD, "def CSR_64_AllRegs", "def CSR_64_LeanCall : CalleeSavedRegs<(add CSR_64, XMM8)>;\n", ""),
    (X86_REGISTER_INFO, "  default:\n    return CSR_64_SaveList", "  case CallingConv::LeanCall:\n    return CSR_64_LeanCall_SaveList;\n", "convention_is_in_x86"),
    (X86_REGISTER_INFO, "  default:\n    return CSR_64_RegMask", "  case CallingConv::LeanCall:\n    return CSR_64_LeanCall_RegMask;\n", "x86_saves_what_it_preserves"),
];

fn apply_hand_edits(tree: &Tree, omitted_index: Option<usize>) {
    let record = "def LeanCall : DeclOrTypeAttr {\n  let Spellings = [Clang<\"lean_call\">];\n}\n\n";
    tree.replace_in_file(ATTR_TD, "def Annotate ", &format!("{record}def Annotate "));
    tree.write_file(
        "clang/lib/Basic/Targets/X86.h",
        "class X86_64TargetInfo {\n  bool checkCallingConvention(CallingConv CC) {\n    \
         switch (CC) {\n    case CC_LeanCall:\n      return true;\n    }\n  }\n};\n",
    );
    for (_, (path, next_code, code, _)) in
        HAND_EDITS.iter().enumerate().filter(|(index, _)| Some(*index) != omitted_index)
    {
        tree.replace_in_file(path, next_code, &format!("{code}{next_code}"));
    }
}

pub fn write_convention_by_hand(tree: &Tree) {
    apply_hand_edits(tree, None);
}

fn read_types_spec() -> String {
    std::fs::read_to_string(get_spec_path("types")).unwrap()
}

fn build_other_spec() -> String {
    "[[calling_convention]]\nspelling = 'thrifty'\naliases = ['frugal']\nkeyword = '__thrifty'\nnumber = 40\n\
     doc = 'Is thrifty.'\ntarget.lanai = {}\n\
     target.x86_64 = { argument_registers = [], result_registers = ['RDX'], callee_saved_registers = ['RBX', 'RBP', 'RCX'] }\n\
     target.aarch64.callee_saved_registers = ['X19', 'FP', 'LR', 'X2']\n\
     [[address_space]]\nspelling = 'mapped'\nnumber = 78\ntargets = ['ARM']\nconverts_to_default = true\ndoc = 'Is mapped.'\n"
        .into()
}

#[test]
fn removal_restores_the_tree_in_any_order() {
    for fixture in ["properties", "modern", "markdown"] {
        let (tree, other_tree, specs) =
            (Tree::new(fixture), Tree::new(fixture), [read_types_spec(), build_other_spec()]);
        let original_files = tree.read_files();
        for [first_spec, second_spec] in [[&specs[0], &specs[1]], [&specs[1], &specs[0]]] {
            specs.iter().for_each(|spec| drop(tree.apply_spec(spec)));
            tree.run_tool(&["audit"]).assert_success();
            tree.run_with_spec(&REMOVE_ARGS, first_spec).assert_success();
            other_tree.apply_spec(second_spec);
            assert_files_equal(&tree.read_files(), &other_tree.read_files());
            for tree in [&tree, &other_tree] {
                tree.run_with_spec(&REMOVE_ARGS, second_spec).assert_success();
            }
            assert_restored(&tree.read_files(), &original_files);
        }
    }
}

#[test]
fn update_gives_the_same_tree_as_a_fresh_apply() {
    let old_spec = read_types_spec();
    for (original, replacement) in [
        ("\"R12\", \"R13\"", "\"RCX\""),
        ("callee_saved_registers = [\"RBX\", \"RBP\"]", "result_registers = [\"RDX\"]"),
        ("argument_registers = [\"X20\", \"X21\", \"X22\", \"X23\"]", ""),
        ("target.aarch64", "target.lanai"),
        ("spelling = \"vm_call\"", "spelling = \"vm2\"\nname = \"VmCall\"\nnumber = 99"),
        ("number = 77\nsection = \".untrusted\"", "number = 79\nconverts_to_default = true"),
        ("keyword = \"__untrusted\"", ""),
    ] {
        let (tree, expected_tree, new_spec) =
            (Tree::new_modern(), Tree::new_modern(), old_spec.replace(original, replacement));
        assert_ne!(new_spec, old_spec);
        expected_tree.apply_spec(&new_spec);
        tree.apply_spec(&old_spec);
        tree.run_with_spec(&UPDATE_ARGS, &new_spec).assert_success();
        assert_files_equal(&tree.read_files(), &expected_tree.read_files());
    }
}

#[test]
fn convention_keeps_its_number_when_its_spelling_changes() {
    let tree = Tree::new_modern();
    tree.apply_spec(&read_types_spec());
    tree.run_with_spec(&UPDATE_ARGS, read_types_spec().replace("\"vm_call\"", "'vm2'\nname = 'VmCall'"))
        .assert_success();
    tree.assert_file_contains(CALLING_CONV_HEADER, "vm2cc.\n    VmCall = 173,");
}

#[test]
fn other_back_end_is_listed_and_stays_guarded_until_the_user_extends_it() {
    let (tree, spec) = (Tree::new_modern(), build_other_spec());
    let output = tree.apply_spec(&spec);
    let summary = output.stdout + &output.stderr;
    assert!(
        summary.contains(
            "llvm/lib/Target/Lanai/LanaiISelLowering.cpp:1  LanaiTargetLowering::LowerCall\nThen add Triple::lanai"
        ),
        "{summary}"
    );
    tree.assert_file_contains(SEMA_DECL_ATTR, "Triple::lanai");
    assert!(!tree.read_file(MACHINE_FUNCTION).contains("lanai"));
    tree.replace_in_file(MACHINE_FUNCTION, "Triple::x86_64}", "Triple::x86_64, Triple::lanai}");
    tree.write_file("llvm/lib/Target/Lanai/LanaiCalls.cpp", "bool IsThrifty = CC == CallingConv::Thrifty;\n");
    tree.run_with_spec(&UPDATE_ARGS, spec.replace("Is thrifty", "Saves more")).assert_success();
    tree.assert_file_contains(MACHINE_FUNCTION, "Triple::lanai}");
    tree.run_with_spec(&["remove", "--no-commit", "--force"], &spec)
        .assert_success()
        .assert_stderr_contains("LanaiCalls.cpp:1");
}

#[test]
fn spec_is_read_in_any_letter_case() {
    let (tree, expected_tree) = (Tree::new_modern(), Tree::new_modern());
    expected_tree.apply_spec(&read_types_spec());
    tree.apply_spec(&read_types_spec().replace("\"R1", "\" r1").replace("aarch64", "AArch64").replace('\n', "\r\n"));
    assert_files_equal(&tree.read_files(), &expected_tree.read_files());
}

#[test]
fn number_of_another_target_is_accepted() {
    Tree::new_modern().apply_spec("[[address_space]]\nspelling = 'far'\nnumber = 256\ntargets = ['ARM']\ndoc = 'x'");
}

#[test]
fn imported_specs_generate_the_same_tree() {
    let (tree, copy) = (Tree::new_modern(), Tree::new_modern());
    tree.apply_spec(&(read_types_spec() + &build_other_spec()));
    let imported = tree.run_import(&["vm_call", "thrifty", "untrusted", "mapped"]);
    assert_eq!(imported.unimported, Vec::<String>::new());
    copy.apply_spec(&imported.spec);
    assert_files_equal(&copy.read_files(), &tree.read_files());
}

#[test]
fn hand_written_convention_is_imported_with_its_differences() {
    let tree = Tree::new_modern();
    write_convention_by_hand(&tree);
    let imported = tree.run_import(&["lean_call"]);
    let registers = r#"callee_saved_registers = ["RBX", "R12", "R13", "R14", "R15", "RBP", "XMM8"]"#;
    assert!(imported.spec.contains("number = 30") && imported.spec.contains(registers), "{}", imported.spec);
    for expected in ["rejects variadic functions", "Targets/X86.h:4"] {
        assert!(imported.unimported.iter().any(|item| item.contains(expected)), "{:?}", imported.unimported);
    }
    tree.assert_spec_rejected(&imported.spec);
    Tree::new_modern().apply_spec(&imported.spec);
}

#[test]
fn audit_finds_each_forgotten_edit_of_a_convention() {
    let complete_tree = Tree::new_modern();
    write_convention_by_hand(&complete_tree);
    complete_tree.run_tool(&["audit", "lean_call"]).assert_success().assert_stdout_contains("x86_save_list");
    for (index, (.., check)) in HAND_EDITS.iter().enumerate().filter(|(_, edit)| !edit.3.is_empty()) {
        let tree = Tree::new_modern();
        apply_hand_edits(&tree, Some(index));
        tree.run_tool(&["audit", "--json"]).assert_status(1).assert_stdout_contains(&format!("\"{check}\""));
    }
}

#[test]
fn audit_finds_a_convention_that_aarch64_lacks() {
    for (path, check) in
        [("ISelLowering", "convention_is_in_aarch64"), ("RegisterInfo", "aarch64_saves_what_it_preserves")]
    {
        let (tree, path) = (Tree::new_modern(), format!("llvm/lib/Target/AArch64/AArch64{path}.cpp"));
        tree.apply_spec(&read_types_spec());
        tree.write_file(&path, tree.read_file(&path).replacen("CallingConv::VmCall", "CallingConv::Fast", 1));
        tree.run_tool(&["audit", "--json"]).assert_status(1).assert_stdout_contains(check);
    }
}

#[test]
fn try_rejects_what_a_plugin_cannot_do() {
    for (spec, expected_error) in [
        (read_types_spec(), "does not support the calling convention `vm_call`"),
        (build_other_spec(), "does not support `converts_to_default` of `mapped`"),
    ] {
        Tree::empty()
            .run_with_spec(&["export", "-o", "plugin"], spec)
            .assert_status(1)
            .assert_stderr_contains(expected_error);
    }
}
