kernel_sources = []
