// Prints the passes' statistics for -stats. A release build of LLVM counts
// them, but prints only that statistics are disabled.

#pragma once

#include "llvm/ADT/Statistic.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/ManagedStatic.h"
#include "llvm/Support/raw_ostream.h"

namespace llvm_attr {

/// llvm_shutdown destroys this before the objects that its constructor uses.
class StatisticsPrinter {
  using Flag = llvm::cl::opt<bool, /*ExternalStorage=*/true>;

  static Flag &getFlag(llvm::StringRef Name) {
    return *static_cast<Flag *>(llvm::cl::getRegisteredOptions()[Name]);
  }

  Flag &IsEnabled = getFlag("stats");
  Flag &IsJSON = getFlag("stats-json");

public:
  StatisticsPrinter() { llvm::GetStatistics(); }

  ~StatisticsPrinter() {
    if (IsEnabled && !llvm::GetStatistics().empty()) {
      if (IsJSON)
        llvm::PrintStatisticsJSON(llvm::errs());
      else
        llvm::PrintStatistics(llvm::errs());
    }
    IsEnabled = false;
  }
};

} // namespace llvm_attr
