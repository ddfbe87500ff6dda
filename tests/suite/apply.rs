//! Tests of `apply` on each tree fixture.

use crate::support::*;
use std::fs;
use std::os::unix::fs::{MetadataExt, PermissionsExt};

#[test]
fn dry_run_writes_nothing_and_its_diff_matches_apply() {
    for fixture in TREE_FIXTURES {
        let (patched_tree, applied_tree) = (Tree::new(fixture), Tree::new(fixture));
        let diff = patched_tree.run_with_fixtures(&["apply", "--dry-run"], &BASIC_SPECS).assert_success().stdout_bytes;
        assert_files_equal(&patched_tree.read_files(), &applied_tree.read_files());
        write_file(&patched_tree.get_home_path("diff"), diff);
        patched_tree.run_git(&["apply", "--whitespace=error", "../diff"]);
        applied_tree.run_with_fixtures(&["apply", "--no-commit"], &BASIC_SPECS).assert_success();
        assert_files_equal(&patched_tree.read_files(), &applied_tree.read_files());
    }
}

#[test]
fn a_second_run_changes_nothing() {
    for fixture in TREE_FIXTURES {
        let tree = Tree::new(fixture);
        tree.run_with_fixtures(&["apply", "--no-commit"], &BASIC_SPECS).assert_success();
        assert_eq!(
            tree.run_with_fixtures(&["apply", "--dry-run", "--update"], &BASIC_SPECS)
                .assert_success()
                .assert_stderr_contains("Nothing to do")
                .stdout,
            ""
        );
    }
}

#[test]
fn summary_reports_files_bitcode_number_and_accessor() {
    let output = Tree::new_modern().run_with_fixtures(&["apply", "--no-commit"], &["backend-mark"]).assert_success();
    assert_eq!(output.stdout, "");
    assert!(!output.stderr.contains("bitcode_reader") && !output.stderr.contains("Not needed"));
    Tree::new_modern()
        .run_with_fixtures(&["apply", "--dry-run", "--verbose"], &["backend-mark"])
        .assert_stderr_contains(&format!("{BITCODE_READER}  +bitcode_reader"))
        .assert_stderr_contains("Not needed in this tree");
    output
        .assert_stderr_contains(BITCODE_READER)
        .assert_stderr_contains("Bitcode number   49")
        .assert_stderr_contains("F.hasFnAttribute(Attribute::YourAttribute)");
}

#[test]
fn apply_completes_a_partial_edit() {
    let tree = Tree::new("hand-listed");
    let original = tree.read_files();
    tree.run_with_fixtures(&["apply", "--no-commit"], &["backend-mark"]).assert_success();
    let expected = tree.read_files();
    for (path, content) in original.iter().filter(|(path, content)| expected[*path] != **content) {
        tree.write_file(path, content);
        tree.run_with_fixtures(&["apply", "--no-commit"], &["backend-mark"]).assert_success();
        assert_files_equal(&tree.read_files(), &expected);
    }
}

#[test]
fn hand_written_entry_is_preserved() {
    let tree = Tree::new_modern();
    tree.replace_in_file(
        KINDS_TD,
        "/// Seldom",
        "def Mark:EnumAttr<\"mark\",\n  IntersectPreserve,[FnAttr]>;\n/// Seldom",
    );
    tree.replace_in_file(BITCODES_HEADER, "  ATTR_KIND_COLD", "  ATTR_KIND_MINE = 0x20,\n  ATTR_KIND_COLD");
    tree.replace_in_file(
        BITCODE_WRITER,
        "  case Attribute::Cold:",
        "  case Attribute::Mark: return bitc::ATTR_KIND_MINE;\n  case Attribute::Cold:",
    );
    let before = tree.read_files();
    tree.assert_spec_rejected(&build_mark_spec("")).assert_stderr_contains("`ir.code = 32` keeps");
    tree.apply_spec(&build_mark_spec("ir = { code = 32, inlining = 'allow' }"))
        .assert_stderr_contains("Bitcode number   32");
    tree.assert_file_contains(BITCODE_READER, "case bitc::ATTR_KIND_MINE:\n    return Attribute::Mark;");
    [KINDS_TD, BITCODES_HEADER, BITCODE_WRITER].iter().for_each(|path| assert_eq!(tree.read_file(path), before[*path]));
}

#[test]
fn all_failing_anchors_are_reported_together() {
    let tree = Tree::new_modern();
    tree.replace_in_file(BITCODE_WRITER, "getAttrKindEncoding", "encode");
    tree.write_file(BITCODE_READER, tree.read_file(BITCODE_READER) + "int getAttrFromCode(long Code) { return 0; }\n");
    let output = tree.assert_spec_rejected(&build_mark_spec(""));
    output
        .assert_stderr_contains("`bitcode_writer`")
        .assert_stderr_contains(BITCODE_WRITER)
        .assert_stderr_contains("getAttrKindEncoding")
        .assert_stderr_contains("found none")
        .assert_stderr_contains(BITCODE_READER)
        .assert_stderr_contains("found 2, at lines");
    tree.run_tool(&["anchors"]).assert_status(1).assert_stdout_contains("MISSING");
}

#[test]
fn file_modes_and_unedited_file_timestamps_are_preserved() {
    let tree = Tree::new_modern();
    fs::set_permissions(tree.root.join(BITCODE_READER), fs::Permissions::from_mode(0o555)).unwrap();
    let get_inode_and_mtime = || {
        fs::metadata(tree.root.join(SEMA_DECL_ATTR))
            .map(|metadata| (metadata.ino(), metadata.modified().unwrap()))
            .unwrap()
    };
    let before = get_inode_and_mtime();
    tree.apply_spec(&build_mark_spec(""));
    tree.assert_file_contains(BITCODE_READER, "ATTR_KIND_MARK");
    assert_eq!(fs::metadata(tree.root.join(BITCODE_READER)).unwrap().mode() & 0o777, 0o555);
    assert_eq!(get_inode_and_mtime(), before);
}

#[test]
fn private_bitcode_number_is_stable_across_trees_and_releases() {
    for fixture in TREE_FIXTURES {
        Tree::new(fixture)
            .run_with_fixtures(&["apply", "--dry-run"], &["minimal"])
            .assert_success()
            .assert_stdout_contains("ATTR_KIND_REMOTE_ENTRY = 836349400,");
    }
}

#[test]
fn next_bitcode_number_skips_private_and_pinned_numbers() {
    let tree = Tree::new_modern();
    tree.apply_spec(&build_mark_spec(""));
    let build_spec = |spelling, code| format!("[[attribute]]\nspelling = '{spelling}'\ndoc = 'x'\nir.code = {code}\n");
    tree.apply_spec(&[build_spec("aa", "'next'"), build_spec("bb", "49"), build_spec("cc", "'next'")].concat());
    tree.assert_file_contains(BITCODES_HEADER, "ATTR_KIND_AA = 50,\n  ATTR_KIND_BB = 49,\n  ATTR_KIND_CC = 51,\n};");
}

#[test]
fn full_bit_set_is_resized_or_spec_is_rejected() {
    let build_specs = |count| {
        (0..count).map(|index| format!("[[attribute]]\nspelling = 'mark{index}'\ndoc = 'x'\n")).collect::<String>()
    };
    let tree = Tree::new_modern();
    tree.apply_spec(&build_specs(7));
    tree.assert_file_contains("llvm/lib/IR/AttributeImpl.h", "[2]");
    tree.apply_spec(&build_specs(8));
    tree.assert_file_contains("llvm/lib/IR/AttributeImpl.h", "[4]");
    Tree::new("classic")
        .assert_spec_rejected(&build_specs(56))
        .assert_stderr_contains("bit set")
        .assert_stderr_contains("65");
}

#[test]
fn code_is_generated_in_a_tree_without_docs_or_tests() {
    let tree = Tree::new_modern();
    ["llvm/docs", "clang/docs", "llvm/test", "clang/test"]
        .iter()
        .for_each(|path| fs::remove_dir_all(tree.root.join(path)).unwrap());
    tree.apply_spec(&build_mark_spec(""))
        .assert_stderr_contains("Skipped, because")
        .assert_stderr_contains("llvm/docs/LangRef")
        .assert_stderr_contains("clang/test");
    tree.assert_file_contains(BITCODE_READER, "ATTR_KIND_MARK");
    assert!(!tree.root.join("clang/test").exists());
}

#[test]
fn missing_doc_anchor_skips_only_that_entry() {
    let tree = Tree::new_modern();
    tree.write_file("llvm/docs/LangRef.rst", "See the wiki.\n");
    tree.apply_spec(&build_mark_spec("")).assert_stderr_contains("warning: `langref_function` has no anchor");
    tree.assert_file_contains("clang/docs/ReleaseNotes.rst", "``mark``");
}

#[test]
fn kinds_without_a_keyword_do_not_modify_llvm() {
    for kind in ["kind = 'string'", "kind = 'metadata'", "kind = 'none'", "kind = 'existing', name = 'cold'"] {
        let diff = Tree::new_modern()
            .run_with_spec(&["apply", "--dry-run"], build_mark_spec(&format!("ir = {{ {kind} }}")))
            .assert_success()
            .stdout;
        assert!(diff.contains("+++ b/clang/") && !diff.contains("+++ b/llvm/"), "{diff}");
    }
}

#[test]
fn remove_preserves_an_existing_ir_attribute_with_the_same_name() {
    let tree = Tree::new_modern();
    let original = tree.read_files();
    let spec = "[[attribute]]\nspelling = 'no_recurse'\ndoc = 'x'\nir = { kind = 'existing', name = 'norecurse' }";
    tree.apply_spec(spec);
    tree.run_with_spec(&["remove", "--no-commit", "--force"], spec).assert_success();
    assert_files_equal(&tree.read_files(), &original);
}

#[test]
fn new_writes_a_spec_that_applies_and_never_overwrites() {
    let tree = Tree::new_modern();
    tree.run_tool(&["new", "my_mark"]).assert_success();
    tree.assert_rejected_unchanged(|tree| tree.run_tool(&["new", "other"])).assert_stderr_contains("exists");
    tree.assert_rejected_unchanged(|tree| tree.run_tool(&["new", "a\"b", "-o", "other.toml"]))
        .assert_stderr_contains("not a valid attribute spelling");
    CommandOutput::from_command(
        tree.build_tool_command(&["apply", "--no-commit"]).current_dir(tree.root.join("llvm/lib")),
    )
    .assert_success();
    tree.assert_file_contains(ATTR_TD, "def MyMark");
}

#[test]
fn the_demo_needs_no_tree_and_no_identity() {
    let tree = Tree::empty();
    fs::remove_file(tree.get_home_path(".gitconfig")).unwrap();
    tree.run_tool(&["demo"])
        .assert_success()
        .assert_stdout_contains("+def RemoteEntry")
        .assert_stderr_contains("Committed");
    assert!(tree.read_files().is_empty());
    tree.run_tool(&["demo", "."]).assert_success();
    assert_eq!(tree.run_git(&["branch", "--show-current"]), "attr/remote_entry");
    tree.assert_rejected_unchanged(|tree| tree.run_tool(&["demo", "."])).assert_stderr_contains("not empty");
}

#[test]
fn anchors_reports_rules_for_each_fixture() {
    for fixture in TREE_FIXTURES {
        Tree::new(fixture)
            .run_tool(&["anchors"])
            .assert_success()
            .assert_stdout_contains("BitcodeReader.cpp:")
            .assert_stdout_contains("1 found from ")
            .assert_stdout_contains("not needed: ");
    }
}

#[test]
fn subject_without_a_test_declaration_still_gets_a_record() {
    let tree = Tree::new_modern();
    let decl_nodes_path = "clang/include/clang/Basic/DeclNodes.td";
    let label_record = "def Label : DeclNode<Named, \"labels\">;\n  def Field";
    tree.replace_in_file(decl_nodes_path, "def Field", label_record);
    tree.apply_spec(&build_mark_spec("subjects = ['Label']"));
    tree.assert_file_contains(ATTR_TD, "SubjectList<[Label], ErrorDiag>");
    tree.assert_file_contains("clang/test/Sema/attr-mark.c", "__has_attribute(mark)");
}

#[test]
fn no_blank_line_is_added_after_a_trailing_blank_line() {
    let tree = Tree::new_modern();
    tree.write_file(DOCS_TD, tree.read_file(DOCS_TD) + "\n");
    let tree = tree.into_repository(&[]);
    let original = tree.read_files();
    tree.apply_spec(&build_mark_spec(""));
    tree.run_git(&["diff", "--check"]);
    tree.run_with_spec(&["remove", "--no-commit"], build_mark_spec("")).assert_success();
    assert_files_equal(&tree.read_files(), &original);
}

#[test]
fn langref_entry_omits_the_c_example() {
    let langref = "llvm/docs/LangRef.rst";
    let spec =
        "[[attribute]]\nspelling = 'mark'\ndoc = \"Marks. It is nice. For example:\\n\\n    void example(void);\"\n";
    let tree = Tree::new_modern();
    tree.apply_spec(spec);
    tree.assert_file_contains(langref, "``mark``\n    Marks. It is nice.\n``");
    tree.assert_file_contains(DOCS_TD, "void example(void);");
    let tree = Tree::new_modern();
    tree.apply_spec(&format!("{spec}ir.doc = 'Is for the IR.'"));
    tree.assert_file_contains(langref, "``mark``\n    Is for the IR.\n``");
    tree.assert_file_contains(KINDS_TD, "/// Is for the IR.\ndef Mark");
}

#[test]
fn summary_shows_the_accessor_for_each_subject() {
    let spec = build_mark_spec("subjects = ['Function', 'LocalVar', 'Field', 'Stmt']");
    Tree::new_modern()
        .run_with_spec(&["apply", "--dry-run"], spec)
        .assert_success()
        .assert_stderr_contains("F.hasFnAttribute(Attribute::Mark)  // on a function")
        .assert_stderr_contains("Alloca.getMetadata(\"mark\")  // on a local")
        .assert_stderr_contains("Call.hasFnAttr(Attribute::Mark)  // on a statement")
        .assert_stderr_contains("D->hasAttr<MarkAttr>()  // on Field it stays in the AST");
}

#[test]
fn attributes_for_different_targets_share_a_spelling_across_runs() {
    let build_spec = |name: &str, target: &str| {
        format!(
            "[[attribute]]\nname = '{name}'\nspelling = 'vector'\ndoc = 'x'\ntargets = ['{target}']\nir = {{ kind = 'string', inlining = 'allow' }}\n"
        )
    };
    let (arm_spec, lanai_spec) = (build_spec("ARMVector", "ARM"), build_spec("LanaiVector", "lanai"));
    let tree = Tree::new_modern();
    tree.apply_spec(&arm_spec);
    tree.apply_spec(&lanai_spec);
    for spec in [arm_spec.clone(), arm_spec.clone() + &lanai_spec] {
        let output = tree.run_with_spec(&["apply", "--no-commit"], spec);
        output.assert_success().assert_stderr_contains("Nothing to do");
    }
    tree.assert_file_contains(SEMA_DECL_ATTR, "if (AL.getKind() == ParsedAttr::AT_ARMVector) {");
    let output = tree.run_with_spec(&["remove", "--no-commit"], &arm_spec);
    output.assert_status(1).assert_stderr_contains("LanaiVector shares the spelling");
}

#[test]
fn a_function_argument_is_lowered_only_if_the_mark_is_in_the_ir() {
    for (kind, is_lowered) in [("metadata", true), ("none", false)] {
        let tree = Tree::new_modern();
        tree.apply_spec(&build_mark_spec(&format!(
            "args = [{{ name = 'Hook', type = 'function' }}]\nir = {{ kind = '{kind}', inlining = 'never' }}"
        )));
        let code = tree.read_file("clang/lib/CodeGen/CodeGenModule.cpp");
        assert_eq!(code.contains("getMarkMetadata(Entry.second)"), is_lowered);
    }
}

#[test]
fn clang_does_not_set_a_keyword_with_on_nowhere() {
    let tree = Tree::new_modern();
    tree.apply_spec(&build_mark_spec("subjects = []\nir.on = 'nowhere'")).assert_stderr_contains("Your code sets");
    tree.assert_file_contains(KINDS_TD, "def Mark ");
    tree.assert_file_contains(ATTR_TD, "def Mark ");
    for (path, text) in tree.read_files() {
        assert!(!path.starts_with("clang/") || !text.contains("Attribute::Mark"), "{path}");
    }
}

#[test]
fn generated_test_uses_names_that_clang_accepts() {
    let cases = [
        ("targets = ['Wasm']", "-triple wasm32-unknown-unknown "),
        ("subjects = ['Enum', 'EnumConstant']", "{ on_enum_value }"),
        ("syntax = []\nnamespace = 'acme'\nargs = [{ name = 'Tag', type = 'string' }]", "as argument of .*mark'"),
    ];
    for (keys, expected) in cases {
        let tree = Tree::new_modern();
        tree.replace_in_file(ATTR_TD, "def TargetARM ", "def TargetWasm : TargetArch<[\"wasm32\"]>;\ndef TargetARM ");
        let enum_records = "def Enum : DeclNode<Named>;\ndef EnumConstant : DeclNode<Named>;\ndef Var ";
        tree.replace_in_file("clang/include/clang/Basic/DeclNodes.td", "def Var ", enum_records);
        tree.apply_spec(&build_mark_spec(keys));
        let tests =
            tree.read_files().into_keys().filter(|path| path.contains("test/Sema") && path.contains("attr-mark."));
        let test_sources = String::from_iter(tests.map(|path| tree.read_file(&path)));
        assert!(test_sources.contains(expected), "{test_sources}");
    }
}
