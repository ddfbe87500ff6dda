//! The list files that apply attributes to code by name or path. The plugin parses them.

use super::cache::compute_digest;
use crate::diagnostic::{Context, Result};
use crate::limits::{MAX_SOURCE_BYTES, read_file};
use std::path::{Path, PathBuf};

pub struct AttributeList {
    /// Absolute, because a build may change its working directory.
    pub path: PathBuf,
    pub text: String,
}

impl AttributeList {
    pub fn read_all(paths: &[PathBuf]) -> Result<Vec<Self>> {
        paths.iter().map(|path| Self::from_file(path)).collect()
    }

    fn from_file(path: &Path) -> Result<Self> {
        let text = String::from_utf8_lossy(&read_file(path, MAX_SOURCE_BYTES)?).into();
        Ok(Self { path: std::path::absolute(path).with_context(format_args!("resolve {}", path.display()))?, text })
    }

    /// The flags that make Clang read the file itself, and depend on it.
    pub fn list_flags(&self) -> Vec<String> {
        let path = self.path.display();
        // ccache hashes the digest, which the plugin ignores.
        let plugin_arguments = [format!("list={path}"), format!("digest={}", compute_digest([&*self.text]))];
        let flags = plugin_arguments.into_iter().flat_map(|argument| ["-plugin-arg-llvm-attr".into(), argument]);
        flags.chain([format!("-fdepfile-entry={path}")]).flat_map(|flag| ["-Xclang".into(), flag]).collect()
    }
}
