//! Commit objects, with the identity and the signature that `git commit` would give them.

use super::{Commit, Git, Repository};
use crate::diagnostic::{Result, refuse};
use git2::Oid;

#[derive(Clone, Debug)]
pub struct Author {
    pub name: String,
    pub email: String,
}

pub(super) struct Committer {
    git: Git,
    should_sign: bool,
    /// Git labels a commit with `i18n.commitEncoding` and converts nothing. The message is
    /// UTF-8, so that setting is kept only if the user's name is in another encoding.
    is_utf8: bool,
}

impl Repository {
    pub(super) fn prepare_committer(&self, author: Option<&Author>, commits: &[Commit]) -> Result<Committer> {
        let mut git = self.git.clone();
        let mut texts: Vec<&str> = commits.iter().map(|commit| &*commit.message).collect();
        if let Some(Author { name, email }) = author {
            git = git.with_env("GIT_AUTHOR_NAME", name).with_env("GIT_AUTHOR_EMAIL", email);
            texts.extend([&**name, email]);
        }
        let encoding = git.run_to_string(&["config", "--default=", "i18n.commitEncoding"])?;
        // A missing identity is reported when the commit is made.
        let has_legacy_encoding =
            |variable| (git.run_command(&["var", variable])).is_ok_and(|identity| str::from_utf8(&identity).is_err());
        let is_utf8 =
            encoding.is_empty() || !["GIT_AUTHOR_IDENT", "GIT_COMMITTER_IDENT"].into_iter().any(has_legacy_encoding);
        if !is_utf8 && !texts.iter().all(|text| text.is_ascii()) {
            return refuse(
                format!(
                    "your git user name is encoded in {encoding}, but the commit message or --author is non-ASCII UTF-8"
                ),
                "use only ASCII in -m and --author, or set user.name in UTF-8",
            );
        }
        Ok(Committer { git, should_sign: self.is_config_enabled("commit.gpgSign")?, is_utf8 })
    }
}

impl Committer {
    pub fn create_commit(&self, tree: Oid, parent: &str, message: &str) -> Result<String> {
        let encoding_options: &[&str] = match self.is_utf8 {
            true => &["-c", "i18n.commitEncoding=UTF-8"],
            false => &[],
        };
        let sign_option = if self.should_sign { "--gpg-sign" } else { "--no-gpg-sign" };
        let command = ["commit-tree", sign_option, "-p", parent, &tree.to_string()];
        let message = format!("{}\n", message.trim_end());
        let result = (self.git).run_with_input_to_string(&[encoding_options, &command].concat(), message.as_bytes());
        let help = "set user.name and user.email, and check your signing key; or use --no-commit";
        result.map_err(|error| error.with_summary("git cannot create the commit", help))
    }
}
