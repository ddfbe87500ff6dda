//! The linker flags that differ between the systems on which Clang runs.

use serde::{Deserialize, Serialize};
use std::path::Path;

#[derive(Clone, Copy, Serialize, Deserialize)]
pub enum Platform {
    Elf,
    MachO,
}

impl Platform {
    pub fn from_triple(triple: &str) -> Self {
        if triple.contains("-apple-") { Self::MachO } else { Self::Elf }
    }

    /// The flags for a library named `library_name` that takes LLVM's symbols from the program.
    pub fn list_link_flags(self, library_name: &str) -> Vec<String> {
        match self {
            // Without a PLT, a breakpoint on a function of a pass has one location.
            Self::Elf => {
                vec!["-shared".into(), "-Wl,-Bsymbolic-functions".into(), format!("-Wl,-soname,{library_name}")]
            }
            Self::MachO => {
                vec![
                    "-shared".into(),
                    "-Wl,-undefined,dynamic_lookup".into(),
                    format!("-Wl,-install_name,{library_name}"),
                ]
            }
        }
    }

    /// The flags that make the linker list its inputs in `depfile`. Apple's linker has none.
    pub fn list_link_depfile_flags(self, depfile: &Path) -> impl Iterator<Item = String> {
        let flags = ["-Xlinker".into(), format!("--dependency-file={}", depfile.display())];
        flags.into_iter().filter(move |_| matches!(self, Self::Elf))
    }
}
