//! The headers and the compilation database that clangd needs for the sources of the passes.

use super::compile::list_user_flags;
use super::generated::{Generator, TextFiles};
use super::output::{to_byte_files, update_directory};
use super::toolchain::Toolchain;
use crate::diagnostic::Result;
use serde_json::json;
use std::path::Path;

/// Relative to a spec. `new --pass` creates it, and each build of the plugin then updates it.
pub const EDITOR_DIRECTORY: &str = ".llvm-attr/editor";
pub const DATABASE_NAME: &str = "compile_commands.json";

/// `directory` is the absolute path at which the files will be.
pub fn render_editor_files(generator: &Generator, toolchain: &Toolchain, directory: &Path) -> Result<TextFiles> {
    let mut commands = Vec::new();
    for pass in generator.model.iter_passes() {
        for file in pass.files.files.iter().filter(|file| file.is_source) {
            let mut arguments = vec![toolchain.program.display().to_string(), "--driver-mode=g++".into()];
            arguments.extend(toolchain.flags.iter().cloned());
            arguments.push(format!("-I{}", directory.join("include").display()));
            arguments.extend(list_user_flags(pass));
            arguments.extend(["-c".into(), file.path.display().to_string()]);
            let [directory, file] = [&pass.files.directory, &file.path].map(|path| path.to_string_lossy());
            commands.push(json!({ "directory": directory, "file": file, "arguments": arguments }));
        }
    }
    let mut files = generator.render_include_directory()?;
    files.push((DATABASE_NAME.into(), format!("{:#}\n", json!(commands))));
    Ok(files)
}

pub fn write_editor_directory(generator: &Generator, toolchain: &Toolchain, directory: &Path) -> Result<()> {
    let mut files = render_editor_files(generator, toolchain, directory)?;
    files.push((".gitignore".into(), "*\n".into()));
    update_directory(directory, &Vec::from_iter(to_byte_files(files))).map(drop)
}
