//! Stores cache records in the build directory. A lost record only causes a cache miss.

use super::build::Build;
use crate::diagnostic::Diagnostic;
use serde::{Serialize, de::DeserializeOwned};
use std::io::Write;
use std::path::PathBuf;

pub fn get_cache_directory(build: &Build) -> PathBuf {
    build.directory.join("llvm-attr")
}

fn get_record_path(build: &Build, name: &str) -> PathBuf {
    get_cache_directory(build).join(format!("{name}.json"))
}

pub fn load_record<T: DeserializeOwned>(build: &Build, name: &str) -> Option<T> {
    serde_json::from_slice(&std::fs::read(get_record_path(build, name)).ok()?).ok()
}

pub fn save_record(build: &Build, name: &str, record: &impl Serialize) {
    let path = get_record_path(build, name);
    let write_atomically = || -> std::io::Result<()> {
        let mut file = tempfile::NamedTempFile::new_in(get_cache_directory(build))?;
        file.write_all(&serde_json::to_vec(record)?)?;
        file.persist(&path)?;
        Ok(())
    };
    if let Err(error) = write_atomically() {
        Diagnostic::new(format!("cannot write {}: {error}", path.display()))
            .with_note("the next run will repeat this work")
            .print_warning();
    }
}
