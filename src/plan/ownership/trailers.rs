//! The commit trailers that identify generated code and store its digests. See docs/tree.md.

use crate::plan::slot::Slot;
use crate::text::NormalForm;
use regex::Regex;
use sha2::{Digest as _, Sha256};
use std::collections::BTreeSet;
use std::{fmt, path::Path, sync::LazyLock};

pub const GENERATED_BY_TRAILER: &str = "Generated-by: llvm-attr";
const DIGESTS_PER_LINE: usize = 4;

/// The first 48 bits of a SHA-256 hash.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Digest(u64);

#[derive(Default)]
pub struct Trailers {
    pub entries: Vec<EntryTrailer>,
    /// One for each generated entry that has a separate digest.
    pub part_digests: BTreeSet<Digest>,
}

/// One entry of a spec, with the digest of the code that it generated.
pub struct EntryTrailer {
    pub name: String,
    pub digest: Digest,
    pub spec_name: String,
}

impl Digest {
    fn from_fields<'a>(fields: impl IntoIterator<Item = &'a [u8]>) -> Self {
        let mut hasher = Sha256::new();
        for field in fields {
            hasher.update((field.len() as u64).to_le_bytes());
            hasher.update(field);
        }
        let bytes = hasher.finalize().into_iter().take(6);
        Self(bytes.fold(0, |value, byte| value << 8 | u64::from(byte)))
    }

    /// The digest of `text` as the entry of `slot` that `owner_name` generated.
    pub fn from_entry(owner_name: &str, slot: &Slot, text: &str) -> Self {
        let normal_form = NormalForm::new(slot.strip_separator(text), slot.language);
        let scope = if slot.is_private_free_key() { owner_name } else { "" };
        let names = [scope, &slot.rule, &slot.key].map(str::as_bytes);
        Self::from_fields(names.into_iter().chain([&*normal_form.code, &normal_form.comments, &normal_form.prose]))
    }

    pub fn from_order(rule: &str, keys: &str) -> Self {
        Self::from_fields([rule, keys].map(str::as_bytes))
    }

    /// The result does not depend on the order of `digests`.
    pub fn combine_digests(digests: impl IntoIterator<Item = Self>) -> Self {
        let sorted_digests = BTreeSet::from_iter(digests.into_iter().map(|digest| digest.0.to_be_bytes()));
        Self::from_fields(sorted_digests.iter().map(|bytes| &bytes[..]))
    }

    fn parse(text: &str) -> Option<Self> {
        u64::from_str_radix(text, 16).ok().map(Self)
    }
}

impl fmt::Display for Digest {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{:012x}", self.0)
    }
}

/// The file name of a spec, on one line and in ASCII. The directory is not recorded.
pub fn format_spec_name(path: &str) -> String {
    let name = Path::new(path).file_name().unwrap_or_default();
    name.as_encoded_bytes().trim_ascii().escape_ascii().to_string()
}

impl Trailers {
    /// Reads every line, because a squash joins several messages and may indent them.
    pub fn parse(message: &str) -> Self {
        static ENTRY_TRAILER: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(r"\AGenerated-entry: (.+?) ([0-9a-f]{12}) (.*)").expect("the regex is valid"));
        let mut trailers = Self::default();
        for line in message.lines().map(str::trim) {
            if let Some(digests) = line.strip_prefix("Generated-parts:") {
                (trailers.part_digests).extend(digests.split_whitespace().filter_map(Digest::parse));
            } else if let Some(fields) = ENTRY_TRAILER.captures(line)
                && let Some(digest) = Digest::parse(&fields[2])
            {
                trailers.entries.push(EntryTrailer { name: fields[1].into(), digest, spec_name: fields[3].into() });
            }
        }
        trailers
    }

    /// Git reads trailers from the last paragraph only, so these extend any block in `message`.
    pub fn append_to(&self, message: &str) -> String {
        static TRAILER_BLOCK: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(r"\n(?:\n[[:alnum:]-]+: .*(?:\n[ \t].*)*)+\z").expect("the regex is valid"));
        let message = message.trim_end();
        let separator = if TRAILER_BLOCK.is_match(message) { "" } else { "\n" };
        let mut lines = vec![format!("{message}{separator}"), GENERATED_BY_TRAILER.into()];
        for EntryTrailer { name, digest, spec_name } in &self.entries {
            lines.push(format!("Generated-entry: {name} {digest} {spec_name}"));
        }
        let part_digests = Vec::from_iter(self.part_digests.iter().map(Digest::to_string));
        for digests in part_digests.chunks(DIGESTS_PER_LINE) {
            lines.push(format!("Generated-parts: {}", digests.join(" ")));
        }
        lines.join("\n")
    }
}
