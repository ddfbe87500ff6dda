//! Tests of input handling: encodings, line endings, whitespace and size limits.

use crate::support::*;
use std::process::Stdio;

#[test]
fn spec_formatting_does_not_affect_the_diff() {
    let tree = Tree::new_modern();
    let canonical_spec = "[[attribute]]\nspelling = \"mark\"\nsubjects = [\"Function\"]\ndoc = \"\"\"\nOne.\n\nTwo.\n\"\"\"\nir.kind = \"enum\"\n";
    let get_diff = |text: String| tree.run_with_spec(&["apply", "--dry-run"], text).assert_success().stdout;
    let expected = get_diff(canonical_spec.into());
    for variant in [
        format!("\u{feff}{canonical_spec}"),
        canonical_spec.replace('\n', "\r\n"),
        canonical_spec.replace('\n', "  \n    "),
        canonical_spec.replace("\"mark\"", "\" __mark__ \""),
        canonical_spec
            .replace("Function", "function ")
            .replace("enum", "Enum")
            .replace("spelling", "Spelling")
            .replace("attribute", "ATTRIBUTE"),
    ] {
        assert_eq!(get_diff(variant), expected);
    }
}

#[test]
fn unreadable_spec_error_reports_the_cause() {
    let tree = Tree::new_modern();
    tree.assert_spec_rejected("[[attribute]]\nspelling = “mark”").assert_stderr_contains("curly quotes");
    tree.assert_spec_rejected("[[attribute]]\nspelling\u{a0}= 'mark'").assert_stderr_contains("no-break");
    tree.assert_spec_rejected(&build_mark_spec("heading = \"a\\bc\"")).assert_stderr_contains("control character");
    tree.assert_spec_rejected(&format!("```toml\n{}```", build_mark_spec(""))).assert_stderr_contains("Markdown fence");
    tree.assert_spec_rejected(&build_mark_spec("Doc = 'Again.'")).assert_stderr_contains("given twice");
    tree.run_with_spec(&["apply"], b"\xff\xfe[\0").assert_status(1).assert_stderr_contains("save it as UTF-8");
    tree.run_tool(&["apply"]).assert_status(1).assert_stderr_contains("llvm-attr new");
    let output = tree.run_tool(&["remove", "remote_entry"]).assert_status(1);
    output.assert_stderr_contains("no spec file remote_entry").assert_stderr_contains("llvm-attr import NAME");
}

#[test]
fn input_exceeding_a_limit_is_rejected() {
    let tree = Tree::new_modern();
    tree.assert_spec_rejected(&"#".repeat(2 << 20)).assert_stderr_contains("limit of 1 MiB");
    tree.assert_spec_rejected(&build_mark_spec("").repeat(1001)).assert_stderr_contains("limit of 1000");
    tree.assert_spec_rejected(&format!("a = {}", "[".repeat(100_000)));
    tree.assert_spec_rejected(&build_mark_spec("").replace("Marks.", &">".repeat(5000)))
        .assert_stderr_contains("limit of 32");
    std::fs::File::options().write(true).open(tree.root.join(BITCODE_READER)).unwrap().set_len(65 << 20).unwrap();
    tree.run_with_spec(&["apply", "--dry-run"], build_mark_spec(""))
        .assert_status(1)
        .assert_stderr_contains("limit of 64 MiB");
}

#[test]
fn a_crlf_tree_gets_the_same_edit_in_crlf() {
    for fixture in TREE_FIXTURES {
        let (lf_tree, crlf_tree) = (Tree::new(fixture), Tree::new(fixture));
        let convert_to_crlf = |files: FileContents| -> FileContents {
            files.into_iter().map(|(path, text)| (path, text.replace('\n', "\r\n"))).collect()
        };
        convert_to_crlf(lf_tree.read_files()).iter().for_each(|(path, text)| crlf_tree.write_file(path, text));
        [&lf_tree, &crlf_tree]
            .iter()
            .for_each(|tree| drop(tree.run_with_fixtures(&["apply", "--no-commit"], &BASIC_SPECS).assert_success()));
        assert_files_equal(&crlf_tree.read_files(), &convert_to_crlf(lf_tree.read_files()));
    }
}

#[test]
fn non_utf8_bytes_and_mixed_line_endings_are_preserved() {
    let (tree, patched_tree) = (Tree::new_modern(), Tree::new_modern());
    for (path, text) in tree.read_files() {
        let lines = text
            .lines()
            .enumerate()
            .map(|(index, line)| format!("{line}{}", if index % 3 == 0 { "\r\n" } else { "\n" }));
        let prefix: &[u8] = if path.ends_with(".cpp") { b"\xef\xbb\xbf// caf\xe9 \r lone\n" } else { b"" };
        let bytes = [prefix, lines.collect::<String>().trim_end().as_bytes()].concat();
        [&tree, &patched_tree].iter().for_each(|tree| tree.write_file(&path, &bytes));
    }
    let original = tree.read_files();
    write_file(
        &patched_tree.get_home_path("diff"),
        patched_tree.run_with_spec(&["apply", "--dry-run"], build_mark_spec("")).assert_success().stdout_bytes,
    );
    patched_tree.run_git(&["apply", "../diff"]);
    tree.apply_spec(&build_mark_spec(""));
    assert_files_equal(&patched_tree.read_files(), &tree.read_files());
    tree.run_with_spec(&["remove", "--no-commit"], build_mark_spec("")).assert_success();
    assert_files_equal(&tree.read_files(), &original);
}

#[test]
fn conflict_markers_are_rejected() {
    let tree = Tree::new_modern();
    tree.replace_in_file(
        BITCODE_READER,
        "struct BitcodeReader",
        "<<<<<<< HEAD\n=======\n>>>>>>> main\nstruct BitcodeReader",
    );
    tree.assert_spec_rejected(&build_mark_spec("")).assert_stderr_contains("conflict marker");
}

#[test]
fn tree_is_found_from_its_source_subdirectories_only() {
    let tree = Tree::new_modern();
    let run_with_tree =
        |directory: &str| tree.run_with_spec(&["apply", "--dry-run", "--tree", directory], build_mark_spec(""));
    assert_eq!(run_with_tree("llvm").assert_success().stdout, run_with_tree(".").assert_success().stdout);
    tree.write_file("build/CMakeCache.txt", "");
    run_with_tree("build").assert_status(1).assert_stderr_contains("is a build directory");
    run_with_tree("..").assert_status(1).assert_stderr_contains("no LLVM checkout");
    run_with_tree("nowhere").assert_status(1).assert_stderr_contains("does not exist");
}

#[test]
fn closed_pipe_prints_no_error() {
    let tree = Tree::new_modern();
    for arguments in [
        &["audit"][..],
        &["anchors"],
        &["completions", "zsh"],
        &["schema"],
        &["apply", "--dry-run", &get_spec_path("minimal")],
    ] {
        let (_, writer) = std::io::pipe().unwrap();
        let output = CommandOutput::from_command(tree.build_tool_command(arguments).stdout(Stdio::from(writer)))
            .assert_success();
        assert!(!output.stderr.contains("pipe"), "{}", output.stderr);
    }
}

#[test]
fn colour_follows_clicolor_force_and_no_color() {
    let tree = Tree::new_modern();
    let is_coloured = |variables: &[(&str, &str)]| {
        let mut command = tree.build_tool_command(&["apply", "--dry-run", &get_spec_path("minimal")]);
        CommandOutput::from_command(command.envs(variables.iter().copied())).stdout.contains('\x1b')
    };
    assert!(!is_coloured(&[]));
    assert!(is_coloured(&[("CLICOLOR_FORCE", "1")]));
    assert!(!is_coloured(&[("CLICOLOR_FORCE", "1"), ("NO_COLOR", "1")]));
}
