  // ccache hashes the preprocessed text, and each file in a line marker.
  for (const std::string &List : CI.getFrontendOpts().AttributeLists) {
    auto Buffer = CI.getFileManager().getBufferForFile(List);
    if (!Buffer || !CI.getPreprocessorOutputOpts().ShowLineMarkers)
      continue;
    uint32_t Hash = 2166136261u;
    for (unsigned char Byte : (*Buffer)->getBuffer())
      Hash = (Hash ^ Byte) * 16777619u;
    *OS << "# " << (Hash >> 1) << " \"";
    OS->write_escaped(List) << "\"\n";
  }
