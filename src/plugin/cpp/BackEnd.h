// A plugin can add a machine pass only to the legacy back end. Snapshots with
// one version number differ here, so overloads detect what a release has.

#pragma once

namespace llvm_attr {

/// Selects the legacy back end where the target would choose. Returns false if
/// the command line demands the new one.
template <typename OptionsT>
auto selectLegacyBackEnd(OptionsT &Options, int, int)
    -> decltype(Options.getEnableNewPMCodeGen(), true) {
  using Level = typename OptionsT::NewPMEnablementLevel;
  if (Options.getEnableNewPMCodeGen() == Level::ForceEnable)
    return false;
  Options.setEnableNewPMCodeGen(Level::ForceDisable);
  return true;
}

template <typename OptionsT>
auto selectLegacyBackEnd(OptionsT &Options, int, long)
    -> decltype(!Options.EnableNewPMCodeGen) {
  return !Options.EnableNewPMCodeGen;
}

template <typename OptionsT> bool selectLegacyBackEnd(OptionsT &, long, long) {
  return true;
}

template <typename TargetT>
auto defaultsToNewBackEnd(const TargetT &Target, int)
    -> decltype(Target.shouldDefaultToNewPM()) {
  return Target.shouldDefaultToNewPM();
}

template <typename TargetT> bool defaultsToNewBackEnd(const TargetT &, long) {
  return false;
}

} // namespace llvm_attr
