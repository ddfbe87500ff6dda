//! Tests the `try` command. The behaviour suite tests the plugin's effect on programs.

use crate::support::*;
use std::process::Command;

const PROGRAM: &str = "__attribute__((mark)) static int far(void) { return 0; }\nint main(void) { return far(); }\n";
const PASS: &str = "[[pass]]\nname = 'finder'\n";

/// Writes `spec` and `test.c` to `tree`, and returns a `try` command that uses `clang`.
fn create_try_command(tree: &Tree, spec: &str, clang: &str, arguments: &[&str]) -> Command {
    tree.write_file("llvm-attr.toml", spec);
    tree.write_file("test.c", PROGRAM);
    let mut command = tree.build_tool_command(&["try", "--clang", clang]);
    command.args(arguments);
    command
}

/// Runs `try` on the installed Clang, with a cache that all tests share.
fn run_try_with_shared_cache(tree: &Tree, spec: &str, arguments: &[&str]) -> CommandOutput {
    let mut command = create_try_command(tree, spec, &get_installed_clang(), arguments);
    CommandOutput::from_command(command.env("XDG_CACHE_HOME", env!("CARGO_TARGET_TMPDIR")))
}

/// Creates a mock Clang of `version` in an installation prefix with `files`. Returns its path.
fn create_mock_clang(tree: &Tree, version: &str, files: &[&str]) -> String {
    let prefix = tree.get_home_path("my llvm");
    let (clang, prefix_display) = (prefix.join("bin/clang"), prefix.display());
    write_file(&prefix.join("lib/clang/N/resource"), "");
    let script = format!("case $1 in -dumpversion) echo {version};; *) echo '{prefix_display}/lib/clang/N';; esac");
    tree.write_script(&clang, &script);
    for file in files {
        let script =
            format!("printf '%s\\n' {version} '{prefix_display}/include' root lib bin x86_64-linux -std=c++17");
        tree.write_script(&prefix.join(file), &script);
    }
    clang.display().to_string()
}

const INSTALLATION_FILES: [&str; 3] =
    ["bin/llvm-config", "include/llvm/Config/llvm-config.h", "include/clang/Basic/Version.inc"];

#[test]
fn missing_dependency_is_reported_with_its_package() {
    for (version, files, expected) in [
        ("17.0.6", &INSTALLATION_FILES[..], "is Clang 17.0.6, and `try` needs 18"),
        ("48.1.0", &[], "has no llvm-config of its version"),
        ("48.1.0", &INSTALLATION_FILES[..1], "llvm-48-dev"),
        ("48.1.0", &INSTALLATION_FILES[..2], "libclang-48-dev"),
    ] {
        let tree = Tree::empty();
        let clang = create_mock_clang(&tree, version, files);
        CommandOutput::from_command(&mut create_try_command(&tree, &build_mark_spec(""), &clang, &["--flags"]))
            .assert_status(1)
            .assert_stderr_contains(expected);
    }
    for (clang, expected) in [("no-such-clang", "apt install"), ("false", "is not a Clang compiler")] {
        CommandOutput::from_command(&mut create_try_command(&Tree::empty(), &build_mark_spec(""), clang, &["--flags"]))
            .assert_status(1)
            .assert_stderr_contains(expected);
    }
    Tree::empty().run_tool(&["try"]).assert_status(2);
}

#[test]
fn unsupported_plugin_feature_is_rejected_by_name() {
    let tree = Tree::empty();
    let clang = create_mock_clang(&tree, "19.1.7", &INSTALLATION_FILES);
    for (keys, expected) in [
        ("code.function = 'F->setSection(\"s\");'", "[attribute.code]"),
        ("flag = 'mark'", "`flag`"),
        ("subjects = ['Loop']", "require Clang 20"),
        ("subjects = ['Stmt']", "which calls"),
        ("args = [{ name = 'Of', type = 'type' }]", "`type`"),
        ("args = [{ name = 'All', type = 'identifier', many = true }]", "only as the first argument"),
        ("ir.inlining = 'match'", "`ir.inlining`"),
        ("suppresses = ['naked']", "`suppresses`"),
        ("[[amend]]\nname = 'hot'\ndoc = 'Is hot.'", "[[amend]]"),
        ("[[pass]]\nname = 'late'\nstage = 'machine'", "`late` on Clang 19"),
        ("args = [{ name = 'Of', type = 'enum' }]", "needs `values`"),
    ] {
        let output =
            CommandOutput::from_command(&mut create_try_command(&tree, &build_mark_spec(keys), &clang, &["--flags"]));
        assert!(!output.assert_status(1).assert_stderr_contains(expected).stderr.contains("Compiling"));
    }
}

#[test]
#[cfg_attr(not(installed_clang), ignore = "set LLVM_ATTR_TRY")]
fn concurrent_first_runs_compile_once_and_an_upgrade_invalidates_the_cache() {
    let (tree, spec) = (Tree::empty(), build_mark_spec(PASS));
    let cache_directory = tree.get_home_path("my cache");
    // The wrapper reports `library` as its C++ library. Changing that file simulates an upgrade.
    let (wrapper, library) = (tree.get_home_path("my clang"), tree.get_home_path("library"));
    write_file(&library, "old");
    // Like conda-forge's Clang, it has a configuration file with a linker flag.
    let config = tree.get_home_path("default.cfg").display().to_string();
    write_file(config.as_ref(), "-Wl,--as-needed\n");
    let (library_display, clang) = (library.display(), get_installed_clang());
    tree.write_script(
        &wrapper,
        &format!("case $1 in -print-file-name=*) echo '{library_display}';; *) exec {clang} --config='{config}' \"$@\";; esac"),
    );
    let create_command = |arguments: &[&str]| {
        let mut command = create_try_command(&tree, &spec, wrapper.to_str().unwrap(), arguments);
        command.env("XDG_CACHE_HOME", &cache_directory);
        command
    };
    let commands = [0, 1].map(|_| create_command(&["--", "-S", "-o-", "-Rpass=finder", "test.c"]));
    let stderr_texts = std::thread::scope(|scope| {
        let handles = commands.map(|mut command| scope.spawn(move || CommandOutput::from_command(&mut command)));
        handles.map(|handle| {
            handle
                .join()
                .unwrap()
                .assert_success()
                .assert_stderr_contains("far has mark")
                .assert_stdout_contains("far:")
                .stderr
        })
    });
    assert_eq!(stderr_texts.concat().matches("Compiling the plugin's front end").count(), 1);
    assert_eq!(stderr_texts.concat().matches("ok LLVM's headers").count(), 1);

    let flags_output = CommandOutput::from_command(&mut create_command(&["--flags"])).assert_success();
    assert_eq!(flags_output.stderr, "");
    tree.write_file("Makefile", "all: test.o\n\t$(CC) $(CFLAGS) -Werror test.o -o test\n");
    let make_variables = [format!("CC={clang}"), format!("CFLAGS={} -Rpass=finder", flags_output.stdout.trim())];
    CommandOutput::from_command(tree.build_command("make").args(make_variables))
        .assert_success()
        .assert_stderr_contains("far has mark");

    // The upgraded Clang fails to compile, which shows the cache miss faster than a compilation.
    write_file(&library, "a newer one");
    tree.write_script(&wrapper, &format!("case $1 in -print-file-name=*) echo '{library_display}';; --driver*) exit 1;; *) exec {clang} \"$@\";; esac"));
    CommandOutput::from_command(&mut create_command(&["--flags"]))
        .assert_status(1)
        .assert_stderr_contains("cannot compile the plugin");
}

#[test]
#[cfg_attr(not(installed_clang), ignore = "set LLVM_ATTR_TRY")]
fn changed_spec_compiles_nothing_and_changed_pass_compiles_only_the_pass() {
    let tree = Tree::empty();
    let compile_arguments = ["--", "-c", "-Rpass=mark", "test.c"];
    tree.run_tool(&["new", "mark", "--pass", "-o", "first.toml"]).assert_success();
    let pass = "[[pass]]\nname = 'mark'\nsource = 'mark.cpp'\n";
    run_try_with_shared_cache(&tree, &build_mark_spec(pass), &compile_arguments)
        .assert_success()
        .assert_stderr_contains("far has mark [");

    let other_spec = build_mark_spec("").replace("mark", "other");
    let changed_spec = build_mark_spec(&format!("ir.kind = 'metadata'\n{pass}reads = ['mark']\n")) + &other_spec;
    run_try_with_shared_cache(&tree, &changed_spec.replace("'metadata'", "'string'"), &compile_arguments)
        .assert_success();
    let output = run_try_with_shared_cache(&tree, &changed_spec, &compile_arguments).assert_success();
    assert!(!output.assert_stderr_contains("far has mark [").stderr.contains("Compiling"));

    let changed_spec =
        changed_spec.replace("ir.kind", "args = [{ name = 'Core', type = 'int', default = -4 }]\nir.kind");
    run_try_with_shared_cache(&tree, &changed_spec, &compile_arguments).assert_stderr_contains("far has mark(-4)");
    tree.replace_in_file("mark.cpp", "Mark.str()", "Twine(Mark.getCore() * 2)");
    let output = run_try_with_shared_cache(&tree, &changed_spec, &compile_arguments)
        .assert_success()
        .assert_stderr_contains("far has -8");
    assert_eq!(output.stderr.matches("Compiling").count(), 1);

    tree.replace_in_file("mark.cpp", "getCore", "getKore");
    run_try_with_shared_cache(&tree, &changed_spec, &compile_arguments)
        .assert_status(1)
        .assert_stderr_contains("mark.cpp:13:")
        .assert_stderr_contains("getKore");
    tree.write_file("mark.cpp", "#include \"llvm/Transforms/Utils/MarkPass.h\"\n");
    run_try_with_shared_cache(&tree, &changed_spec, &compile_arguments)
        .assert_status(1)
        .assert_stderr_contains("undefined symbol: llvm::MarkPass::run(");
}

#[test]
#[cfg_attr(not(installed_clang), ignore = "set LLVM_ATTR_TRY")]
fn spec_errors_that_clang_detects_are_reported_before_compilation() {
    let tree = Tree::empty();
    for (spec, expected) in [
        (build_mark_spec("").replace("\"mark\"", "\"cold\""), "has the spelling `cold` already"),
        (build_mark_spec("subjects = ['Funktion']"), "no subject `Funktion`"),
        (build_mark_spec("targets = ['Z80']"), "no target `z80`"),
        (build_mark_spec("languages = ['Cobol']"), "no language `Cobol`"),
        (build_mark_spec("excludes = ['Chilly']"), "no attribute with the name `Chilly`"),
        (build_mark_spec("implies = ['Section']"), "takes arguments"),
        (build_mark_spec("ir = { kind = 'existing', name = 'nonnull' }"), "no plain IR keyword `nonnull`"),
    ] {
        run_try_with_shared_cache(&tree, &spec, &["--flags"]).assert_status(1).assert_stderr_contains(expected);
    }
}

#[test]
#[cfg_attr(not(installed_clang), ignore = "set LLVM_ATTR_TRY")]
fn clang_output_and_exit_status_are_forwarded() {
    let tree = Tree::empty();
    let spec = build_mark_spec("requires = ['returns_void']");
    run_try_with_shared_cache(&tree, &spec, &["--", "-fsyntax-only", "test.c"])
        .assert_status(1)
        .assert_stderr_contains("'mark' attribute requires a function that returns 'void'");

    let arguments = ["-Dmark=", "-g", "-O2", "-S", "-emit-llvm", "-o-", "test.c"];
    let try_output = run_try_with_shared_cache(&tree, &spec, &[&["--"], &arguments[..]].concat()).assert_success();
    let clang_output =
        CommandOutput::from_command(tree.build_command(get_installed_clang()).args(arguments)).assert_success();
    assert_eq!((try_output.stdout, try_output.stderr), (clang_output.stdout, clang_output.stderr));
}
