if (!isPrintingPipeline())
addMachineFunctionPass(LegacyMachinePassAdaptor<${name}>(), PMW);
