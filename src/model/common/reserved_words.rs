//! Identifiers reserved by C, C++ or TableGen's output, and Clang's limits.
//!
//! Names that a particular tree uses are checked by the rules.

const CPP_KEYWORDS: &str = "alignas alignof and and_eq asm auto bitand bitor bool break case catch char \
    char16_t char32_t char8_t class co_await co_return co_yield compl concept const const_cast \
    consteval constexpr constinit continue decltype default delete do double dynamic_cast else enum \
    explicit export extern false float for friend goto if inline int long mutable namespace new \
    noexcept not not_eq nullptr operator or or_eq private protected public register \
    reinterpret_cast requires return short signed sizeof static static_assert static_cast struct \
    switch template this thread_local throw true try typedef typeid typename union unsigned using \
    virtual void volatile wchar_t while xor xor_eq";

/// Keywords in the programs that Clang compiles, but not in Clang's own C++ source.
const C_KEYWORDS: &str = "restrict typeof typeof_unqual";

/// Macros without a leading `_` that Clang predefines for some target.
pub(crate) const PREDEFINED_MACROS: &str =
    "AVR MIPSEB MIPSEL MSP430 WIN32 WIN64 WINNT i386 linux mc68000 mips sparc sun unix";

/// The first words of the pragmas of Clang 18 and later, for a plugin, which has no tree to read.
const BUILT_IN_PRAGMAS: &str = "GCC OPENCL STDC acc align alloc_text bss_seg clang code_seg comment \
    const_seg data_seg detect_mismatch endregion execution_character_set export fenv_access float_control function \
    hdrstop include_alias init_seg intrinsic managed mark message ms_struct nounroll nounroll_and_jam omp once optimize \
    options pack pointers_to_members pop_macro push_macro redefine_extname region runtime_checks section \
    strict_gs_check system_header unmanaged unroll unroll_and_jam unused vtordisp warning weak";

/// Macros without a `_` that the C library's headers define in LLVM's source.
pub(crate) const LIBC_MACROS: &str = "errno BUFSIZ CSIGNAL EOF INFINITY MAXFLOAT NAN NDEBUG NFDBITS NULL SNAN \
    WCONTINUED WEXITED WNOHANG WNOWAIT WSTOPPED WUNTRACED E2BIG EACCES EADDRINUSE EADDRNOTAVAIL \
    EAFNOSUPPORT EAGAIN EALREADY EBADF EBADMSG EBUSY ECANCELED ECHILD ECONNABORTED ECONNREFUSED \
    ECONNRESET EDEADLK EDESTADDRREQ EDOM EEXIST EFAULT EFBIG EHOSTUNREACH EIDRM EILSEQ EINPROGRESS \
    EINTR EINVAL EIO EISCONN EISDIR ELOOP EMFILE EMLINK EMSGSIZE ENAMETOOLONG ENETDOWN ENETRESET \
    ENETUNREACH ENFILE ENOBUFS ENODATA ENODEV ENOENT ENOEXEC ENOLCK ENOLINK ENOMEM ENOMSG \
    ENOPROTOOPT ENOSPC ENOSR ENOSTR ENOSYS ENOTCONN ENOTDIR ENOTEMPTY ENOTRECOVERABLE ENOTSOCK \
    ENOTSUP ENOTTY ENXIO EOPNOTSUPP EOVERFLOW EOWNERDEAD EPERM EPIPE EPROTO EPROTONOSUPPORT \
    EPROTOTYPE ERANGE EROFS ESPIPE ESRCH ETIME ETIMEDOUT ETXTBSY EWOULDBLOCK EXDEV";

/// Function-like macros of the C library. A member initializer would expand them like a call.
const LIBC_FUNCTION_MACROS: &str = "alloca assert offsetof setjmp";

/// Names in scope beside an argument in the constructors, factories and reader that TableGen emits.
const TABLEGEN_NAMES: &str = "A AttributeCommonInfo CommonInfo Create CreateImplicit Ctx I IdentifierInfo \
    NoSemaHandlerAttribute Range S SemanticSpelling SourceRange Spelling SpellingNotCalculated Syntax cast isDependent";

/// Clang stores a spelling's index in four bits, and 15 means "not calculated".
pub(crate) const MAX_SPELLING_COUNT: usize = 14;

pub(crate) fn contains_name(names: &str, name: &str) -> bool {
    names.split_whitespace().any(|listed_name| listed_name == name)
}

pub fn is_built_in_pragma(first_word: &str) -> bool {
    BUILT_IN_PRAGMAS.split_whitespace().any(|word| word.eq_ignore_ascii_case(first_word))
}

pub fn is_keyword(identifier: &str) -> bool {
    contains_name(CPP_KEYWORDS, identifier) || contains_name(C_KEYWORDS, identifier)
}

/// Describes why `identifier` cannot be an unquoted attribute argument, or `None` if it can.
pub(crate) fn describe_reserved_identifier(identifier: &str) -> Option<&'static str> {
    let after_underscore = identifier.strip_prefix('_').unwrap_or_default();
    if contains_name(PREDEFINED_MACROS, identifier) || identifier == "errno" {
        Some("a predefined macro")
    } else if is_keyword(identifier) || after_underscore.starts_with(|c: char| c == '_' || c.is_ascii_uppercase()) {
        Some("reserved in C or C++")
    } else {
        None
    }
}

/// Describes why `name` cannot name an argument. TableGen also uses it with a lowercase initial.
pub(crate) fn find_argument_name_conflict(name: &str, attribute_name: &str) -> Option<String> {
    let member_name = name[..1].to_lowercase() + &name[1..];
    [name, &member_name].into_iter().find_map(|identifier| {
        let description = if contains_name(CPP_KEYWORDS, identifier) {
            "a C++ keyword"
        } else if contains_name(LIBC_MACROS, identifier) || contains_name(LIBC_FUNCTION_MACROS, identifier) {
            "a macro of the C library"
        } else if contains_name(TABLEGEN_NAMES, identifier) || identifier == format!("{attribute_name}Attr") {
            "already used in the code that TableGen generates for the attribute"
        } else {
            return None;
        };
        Some(format!("`{identifier}` is {description}"))
    })
}
