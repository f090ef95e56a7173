# Read by CMake while pip builds llama-cpp-python. DMA calls only libllama, and the rest is half of the build.
# These are plain variables, since the package forces the cached ones.
set(LLAMA_BUILD_COMMON OFF)
set(LLAVA_BUILD OFF)
