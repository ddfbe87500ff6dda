// passes.so, the only library that users load. It uses no symbol of LLVM, so
// any program can load it, and it rejects the wrong one before loading lib/.

#define LLVM_DISABLE_ABI_BREAKING_CHECKS_ENFORCING 1
#include "PassPlugin.h"
#include <cstdio>
#include <cstdlib>
#include <cxxabi.h>
#include <dlfcn.h>
#include <string>
#include <sys/time.h>

[[noreturn]] static void fail(const std::string &Message) {
  std::fprintf(stderr, "error: %s\n", Message.c_str());
  std::_Exit(1);
}

template <typename FunctionT>
static FunctionT *findFunction(const char *Name, void *Scope = RTLD_DEFAULT) {
  return reinterpret_cast<FunctionT *>(dlsym(Scope, Name));
}

static std::string getDirectoryOf(void *Address) {
  Dl_info Library;
  dladdr(Address, &Library);
  std::string Path = Library.dli_fname;
  return Path.substr(0, Path.rfind('/') + 1);
}

/// Returns null unless this program is Clang.
static auto *findClangRevisionGetter() {
#if _GLIBCXX_USE_CXX11_ABI
  const char *Name = "_ZN5clang29getClangFullRepositoryVersionB5cxx11Ev";
#else
  const char *Name = "_ZN5clang29getClangFullRepositoryVersionEv";
#endif
  return findFunction<std::string()>(Name);
}

static std::string formatVersion(unsigned Major, unsigned Minor, unsigned Patch,
                                 const std::string &Revision) {
  return std::to_string(Major) + "." + std::to_string(Minor) + "." +
         std::to_string(Patch) + (Revision.empty() ? "" : " ") + Revision;
}

/// A fork or another vendor's build may have the same number and another ABI.
static void checkVersion(const std::string &Directory) {
  auto *GetRevision = findClangRevisionGetter();
  std::string FullVersion = __clang_version__;
  std::string Expected = formatVersion(
      __clang_major__, __clang_minor__, __clang_patchlevel__,
      GetRevision ? FullVersion.substr(FullVersion.find(' ') + 1) : "");
  std::string Actual = "15 or older";
  using GetVersionT = void(unsigned *, unsigned *, unsigned *);
  if (auto *GetVersion = findFunction<GetVersionT>("LLVMGetVersion")) {
    unsigned Major, Minor, Patch;
    GetVersion(&Major, &Minor, &Patch);
    Actual =
        formatVersion(Major, Minor, Patch, GetRevision ? GetRevision() : "");
  }
  if (Actual != Expected)
    fail(Directory + "passes.so was built for Clang " + Expected +
         ", but this program is " + (GetRevision ? "Clang " : "LLVM ") +
         Actual + "; use that Clang, or build the plugin for this one");
}

static void *loadLibrary(const std::string &Path, const char *Failure) {
  if (void *Library = dlopen(Path.c_str(), RTLD_NOW | RTLD_GLOBAL))
    return Library;
  std::string Cause = dlerror();
  size_t SymbolOffset = Cause.rfind(' ') + 1;
  if (char *Name = abi::__cxa_demangle(&Cause[SymbolOffset], {}, {}, {}))
    Cause.replace(SymbolOffset, Cause.size(), Name);
  fail(Failure + Cause);
}

using GetInfoT = void(llvm::PassPluginLibraryInfo &);

static GetInfoT *loadLibraries() {
  std::string Directory = getDirectoryOf(reinterpret_cast<void *>(&fail));
  checkVersion(Directory);
  if (void *Other = dlsym(RTLD_DEFAULT, "llvmAttrGetPluginInfo"))
    fail("cannot load " + Directory + "passes.so after " +
         getDirectoryOf(Other) + "; build one plugin from all the specs");
  // This link exists only in the cache, which deletes unused plugins.
  utimes((Directory + "lib/last-used").c_str(), nullptr);
  const char *Failure = "cannot load the plugin; build it again: ";
  void *Runtime = loadLibrary(Directory + "lib/runtime.so", Failure);
  loadLibrary(Directory + "lib/user_passes.so", "the passes do not link: ");
  if (findClangRevisionGetter())
    loadLibrary(Directory + "lib/frontend.so", Failure);
  return findFunction<GetInfoT>("llvmAttrGetPluginInfo", Runtime);
}

// The passes' options must be registered before the command line is parsed.
static GetInfoT *const GetInfo = loadLibraries();

// LLVM declares this function with C linkage, in spite of its return type.
#pragma clang diagnostic ignored "-Wreturn-type-c-linkage"
extern "C" llvm::PassPluginLibraryInfo llvmGetPassPluginInfo() {
  llvm::PassPluginLibraryInfo Info{};
  GetInfo(Info);
  return Info;
}
