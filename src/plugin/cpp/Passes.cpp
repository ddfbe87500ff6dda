// The half that knows only LLVM: it reads the model, and runs the user's
// passes.

#include "Passes.h"
#include "BackEnd.h"
#include "LinkGuard.h"
#include "MarkReaders.h"
#include "ModelParser.h"
#include "PassPlugin.h"
#include "Registry.h"
#include "Statistics.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/xxhash.h"
#include <atomic>
#include <dlfcn.h>

#if LLVM_VERSION_MAJOR >= 21
#include "llvm/CodeGen/Passes.h"
#include "llvm/CodeGen/TargetPassConfig.h"
#include "llvm/IR/LegacyPassManager.h"
#include "llvm/Target/RegisterTargetPassConfigCallback.h"
#include "llvm/Target/TargetMachine.h"
#endif

using namespace llvm;
using namespace llvm_attr;

[[noreturn]] static void fail(const Twine &Message) {
  errs() << "error: " << Message << "\n";
  std::_Exit(1);
}

static std::unique_ptr<MemoryBuffer> readSiblingFile(StringRef Name) {
  Dl_info Own;
  dladdr(reinterpret_cast<void *>(&fail), &Own);
  std::string Path = (sys::path::parent_path(Own.dli_fname) + "/" + Name).str();
  auto File = MemoryBuffer::getFile(Path);
  if (!File)
    fail("cannot read " + Path + "; build the plugin again");
  return std::move(*File);
}

const ModelSpec &llvm_attr::getModel() {
  static const json::Value Text =
      cantFail(json::parse(readSiblingFile("model.json")->getBuffer()));
  static const ModelSpec Model = [] {
    ModelSpec Parsed;
    parser::read(Text, Parsed);
    return Parsed;
  }();
  return Model;
}

const std::vector<Spec> &llvm_attr::specs() {
  static const std::vector<Spec> All = [] {
    auto Pointers = make_pointer_range(getModel().Attributes);
    return std::vector<Spec>(Pointers.begin(), Pointers.end());
  }();
  return All;
}

Spec llvm_attr::findSpec(StringRef Name) {
  for (Spec One : specs())
    if (One->Name.equals_insensitive(Name))
      return One;
  return nullptr;
}

namespace llvm {
/// A pass's accessors ask for this, so a changed spec needs no compile.
MarkForm findMarkForm(StringRef Name) {
  Spec Of = findSpec(Name);
  MarkForm Form;
  Form.Spelling = Of->Title;
  Form.Name = Of->IRName;
  if (Of->Kind == IRKind::Existing)
    Form.Readers.push_back(mark_readers::readKeywordMark);
  if (Of->Kind == IRKind::String)
    Form.Readers.push_back(mark_readers::readStringMark);
  if (Of->Kind == IRKind::Annotation)
    Form.Readers.push_back(mark_readers::readAnnotationMark);
  else if (Of->Kind == IRKind::Metadata || Of->MarksLocals)
    Form.Readers.push_back(mark_readers::readMetadataMark);
  Form.IsOnCalls = Of->MarksCallsByCallee;
  Form.Enumerator = Attribute::getAttrKindFromName(Form.Name);
  Form.IsOnResult = Of->IsReturnAttribute;
  Form.IsRepeatable = Of->IsRepeatable;
  for (const ArgumentSpec &Arg : Of->Arguments)
    Form.Arguments.push_back(
        {Arg.Name, Arg.TypeName, Arg.StringKey, Arg.IsList, Arg.Values});
  return Form;
}
} // namespace llvm

namespace {
struct EditPass : RequiredPassInfoMixin<EditPass> {
  ModuleEdit Edit;
  PreservedAnalyses run(Module &M, ModuleAnalysisManager &) {
    Edit(M);
    return PreservedAnalyses::none();
  }
};
} // namespace

#if __has_include("llvm/IR/IRUnitRef.h")
static const Module *getModule(IRUnitRef Unit) { return cast<Module>(Unit); }
#else
static const Module *getModule(Any Unit) {
  return any_cast<const Module *>(Unit);
}
#endif

void llvm_attr::editBeforeAllPasses(PassBuilder &PB, ModuleEdit Edit) {
  PB.getPassInstrumentationCallbacks()->registerBeforeNonSkippedPassCallback(
      [Edit](StringRef, auto Unit) mutable {
        if (ModuleEdit First = std::exchange(Edit, nullptr))
          First(*const_cast<Module *>(getModule(Unit)));
      });
}

void llvm_attr::editAfterAllPasses(PassBuilder &PB, ModuleEdit Edit) {
  PB.registerOptimizerLastEPCallback([Edit](ModulePassManager &MPM, auto...) {
    MPM.addPass(EditPass{{}, Edit});
  });
}

bool llvm_attr::HasFrontEnd = false;
bool llvm_attr::HasSelectedBackEnd = false;

/// Each is in the order of the specs.
static std::vector<IRPassEntry> IRPasses;
static std::vector<std::pair<const char *, AnalysisID>> MachinePasses;

static ManagedStatic<StatisticsPrinter> Statistics;

void llvm_attr::registerIRPass(IRPassEntry Entry) {
  (void)*Statistics;
  IRPasses.push_back(Entry);
}

void llvm_attr::registerMachinePass(const char *Name, char &ID,
                                    void (*Initialize)(PassRegistry &)) {
  (void)*Statistics;
  Initialize(*PassRegistry::getPassRegistry());
  MachinePasses.emplace_back(Name, &ID);
}

std::string llvm_attr::findPassName(Stage PassStage) {
  if (PassStage == Stage::Machine && !MachinePasses.empty())
    return MachinePasses[0].first;
  for (const IRPassEntry &Entry : IRPasses)
    if (Entry.PassStage == PassStage)
      return Entry.Name.str();
  return "";
}

void llvm_attr::requirePluginInLinker(Module &M) {
  addLinkGuard(M, xxh3_64bits(readSiblingFile("user_passes.so")->getBuffer()));
}

static void addToPipelines(PassBuilder &PB, const IRPassEntry &Entry) {
  auto AddOnce = [&Entry, IsAdded = false](ModulePassManager &MPM,
                                           auto...) mutable {
    if (!std::exchange(IsAdded, true))
      Entry.AddTo(MPM, Entry.Name);
  };
  // Outside Clang, the IR has been through the stages start and end already.
  if (Entry.PassStage == Stage::Link)
    PB.registerFullLinkTimeOptimizationEarlyEPCallback(AddOnce);
  else if (HasFrontEnd && Entry.PassStage == Stage::Start)
    PB.registerPipelineStartEPCallback(AddOnce);
  else if (HasFrontEnd)
    PB.registerOptimizerLastEPCallback(AddOnce);
}

static void registerCallbacks(PassBuilder &PB) {
  // A command line may name the plugin twice, as in a file of flags. PIC keeps
  // the first name of a class. In LLVM 19, a lookup also counts as the first.
  static std::atomic<unsigned> CallCount;
  if (PassInstrumentationCallbacks *PIC =
          PB.getPassInstrumentationCallbacks()) {
    std::string CallID = std::to_string(++CallCount);
    PIC->addClassToPassName("llvm-attr", CallID);
    if (PIC->getPassNameForClassName("llvm-attr") != CallID)
      return;
    for (const IRPassEntry &Entry : IRPasses)
      PIC->addClassToPassName(Entry.ClassName, Entry.Name);
  }
  if (!findPassName(Stage::Link).empty())
    PB.registerFullLinkTimeOptimizationEarlyEPCallback(
        [](ModulePassManager &MPM, auto...) {
          MPM.addPass(EditPass{{}, removeLinkGuards});
        });
  for (const IRPassEntry &Entry : IRPasses)
    addToPipelines(PB, Entry);
  PB.registerPipelineParsingCallback(
      [](StringRef Name, ModulePassManager &MPM,
         ArrayRef<PassBuilder::PipelineElement>) {
        for (const IRPassEntry &Entry : IRPasses)
          if (Entry.Name == Name)
            return Entry.AddTo(MPM, Entry.Name), true;
        return false;
      });
}

#if LLVM_VERSION_MAJOR >= 21
// No target switches that pass off, and only one more comes before the place
// that `apply` takes.
static auto *ForEachBackEnd = new RegisterTargetPassConfigCallback(
    [](TargetMachine &, PassManagerBase &PM, TargetPassConfig *Config) {
      if (!MachinePasses.empty() && findPassName(Stage::Link).empty())
        PM.add(new LinkGuardRemover());
      for (auto [Name, ID] : MachinePasses)
        Config->insertPass(&XRayInstrumentationID, ID);
    });
#endif

extern "C" void llvmAttrGetPluginInfo(PassPluginLibraryInfo &Info) {
  Info = {LLVM_PLUGIN_API_VERSION, "llvm-attr", "", registerCallbacks};
#if LLVM_VERSION_MAJOR >= 24
  Info.PreCodeGenCallback = [](Module &, TargetMachine &TM, auto, auto &) {
    if (!MachinePasses.empty() && !HasSelectedBackEnd &&
        defaultsToNewBackEnd(TM, 0))
      fail("this target compiles IR with the back end of the new pass "
           "manager, where a plugin cannot add the pass " +
           findPassName(Stage::Machine) + "; compile the source in one step");
    return false;
  };
#endif
}
