// What the front end needs of the pass builder, whose header is slow to parse.

#pragma once

#include <functional>
#include <string>

namespace llvm {
class Module;
class PassBuilder;
} // namespace llvm

namespace llvm_attr {

enum class Stage { Start, End, Machine, Link };

/// The name of the first pass of that stage, or else empty.
std::string findPassName(Stage PassStage);

/// Whether this program is Clang.
extern bool HasFrontEnd;
/// False for an input in IR, where the front end's half of the plugin is idle.
extern bool HasSelectedBackEnd;

/// Makes the link fail unless the linker loads the plugin.
void requirePluginInLinker(llvm::Module &M);

using ModuleEdit = std::function<void(llvm::Module &)>;

/// Also where Clang builds no pipeline, as in the first step of -save-temps.
void editBeforeAllPasses(llvm::PassBuilder &PB, ModuleEdit Edit);
void editAfterAllPasses(llvm::PassBuilder &PB, ModuleEdit Edit);

} // namespace llvm_attr
