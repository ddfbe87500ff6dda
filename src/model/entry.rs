//! A spec entry of any kind. The matches are exhaustive, so a new kind must be handled in each.

use crate::diagnostic::Location;
use crate::model::amendment::Amendment;
use crate::model::attribute::Attribute;
use crate::model::common::tree_facts::TreeFacts;
use crate::model::option::CompilerOption;
use crate::model::pass::Pass;
use crate::model::types::{address_space::AddressSpace, convention::CallingConvention};
use crate::rules::EntryKind;
use crate::spec::Origin;

pub enum Entry {
    Attribute(Box<Attribute>),
    Amendment(Box<Amendment>),
    Option(Box<CompilerOption>),
    CallingConvention(Box<CallingConvention>),
    AddressSpace(Box<AddressSpace>),
    Pass(Box<Pass>),
}

impl Entry {
    /// `None` for an attribute that was read from a tree.
    pub fn get_origin(&self) -> Option<&Origin> {
        match self {
            Self::Attribute(attribute) => attribute.origin.as_ref(),
            Self::Amendment(amendment) => Some(&amendment.origin),
            Self::Option(option) => Some(&option.origin),
            Self::CallingConvention(convention) => convention.attribute.origin.as_ref(),
            Self::AddressSpace(space) => space.attribute.origin.as_ref(),
            Self::Pass(pass) => Some(&pass.origin),
        }
    }

    /// Identifies the entry in the ledger and in commit trailers.
    pub fn get_id(&self) -> String {
        self.get_kind().format_id(match self {
            Self::Attribute(attribute) => &attribute.name,
            Self::Amendment(amendment) => &amendment.record,
            Self::Option(option) => &option.name,
            Self::CallingConvention(convention) => &convention.attribute.name,
            Self::AddressSpace(space) => &space.attribute.name,
            Self::Pass(pass) => &pass.name,
        })
    }

    pub fn get_kind(&self) -> EntryKind {
        match self {
            Self::Attribute(_) => EntryKind::Attribute,
            Self::Amendment(_) => EntryKind::Amend,
            Self::Option(_) => EntryKind::Option,
            Self::CallingConvention(_) => EntryKind::CallingConvention,
            Self::AddressSpace(_) => EntryKind::AddressSpace,
            Self::Pass(_) => EntryKind::Pass,
        }
    }

    /// The entry's name as the user wrote it.
    pub fn get_title(&self) -> &str {
        match self {
            Self::Attribute(attribute) => attribute.get_title(),
            Self::Amendment(amendment) => &amendment.requested_name,
            Self::Option(option) => &option.flag,
            Self::CallingConvention(convention) => convention.attribute.get_title(),
            Self::AddressSpace(space) => space.attribute.get_title(),
            Self::Pass(pass) => &pass.title,
        }
    }

    /// Whether the tree is known to contain no code for the entry.
    pub fn is_new(&self) -> bool {
        match self {
            Self::Attribute(attribute) => attribute.is_new(),
            Self::CallingConvention(convention) => convention.attribute.is_new(),
            Self::AddressSpace(space) => space.attribute.is_new(),
            Self::Amendment(_) | Self::Option(_) | Self::Pass(_) => false,
        }
    }

    /// Whether the entry changes Clang's attribute reference.
    pub fn has_docs(&self) -> bool {
        match self {
            Self::Attribute(attribute) => attribute.is_spelled(),
            Self::Amendment(_) | Self::CallingConvention(_) | Self::AddressSpace(_) => true,
            Self::Option(_) | Self::Pass(_) => false,
        }
    }

    /// The usage table for the summary that `apply` prints.
    pub fn describe_usage(&self, facts: TreeFacts) -> Option<String> {
        match self {
            Self::Attribute(attribute) => Some(attribute.format_usage(facts)),
            Self::Amendment(_) => None,
            Self::Option(option) => Some(option.format_usage()),
            Self::CallingConvention(convention) => Some(convention.format_usage()),
            Self::AddressSpace(space) => Some(space.format_usage()),
            Self::Pass(pass) => Some(pass.format_usage()),
        }
    }

    /// The entry's user-written C++ blocks, each with its location.
    pub fn list_user_code(&self) -> Vec<(&str, Location)> {
        match self {
            Self::Attribute(attribute) => {
                let blocks = attribute.user_code.iter_blocks();
                blocks.filter_map(|(key, text)| Some((text, attribute.origin.as_ref()?.locate_key(key)))).collect()
            }
            Self::Amendment(_) | Self::Option(_) | Self::CallingConvention(_) | Self::AddressSpace(_) => Vec::new(),
            Self::Pass(pass) => {
                let documents = pass.files.files.iter().map(|file| &file.document);
                documents.map(|file| (file.get_text(), file.get_location(0..file.get_text().len()))).collect()
            }
        }
    }

    pub fn as_attribute(&self) -> Option<&Attribute> {
        if let Self::Attribute(attribute) = self { Some(attribute) } else { None }
    }

    pub fn as_attribute_mut(&mut self) -> Option<&mut Attribute> {
        if let Self::Attribute(attribute) = self { Some(attribute) } else { None }
    }

    pub fn as_amendment(&self) -> Option<&Amendment> {
        if let Self::Amendment(amendment) = self { Some(amendment) } else { None }
    }

    pub fn as_option(&self) -> Option<&CompilerOption> {
        if let Self::Option(option) = self { Some(option) } else { None }
    }

    /// The spellings and docs of an entry that is part of a type.
    pub fn as_type_attribute(&self) -> Option<&Attribute> {
        match self {
            Self::CallingConvention(convention) => Some(&convention.attribute),
            Self::AddressSpace(space) => Some(&space.attribute),
            Self::Attribute(_) | Self::Amendment(_) | Self::Option(_) | Self::Pass(_) => None,
        }
    }

    pub fn as_address_space(&self) -> Option<&AddressSpace> {
        if let Self::AddressSpace(space) = self { Some(space) } else { None }
    }

    pub fn as_pass_mut(&mut self) -> Option<&mut Pass> {
        if let Self::Pass(pass) = self { Some(pass) } else { None }
    }

    pub fn as_pass(&self) -> Option<&Pass> {
        if let Self::Pass(pass) = self { Some(pass) } else { None }
    }
}
