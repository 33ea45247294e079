cmake_minimum_required(VERSION 3.25)
project(twinudf LANGUAGES CXX)

option(TWIN_CUDA "Build the CUDA kernels and JNI" ON)
option(TWIN_FUZZ "Build twin_fuzz, with the CPU kernels under the sanitizers" OFF)
option(TWIN_WERROR "Treat warnings as errors" OFF)
set(TWIN_CHIPS "" CACHE STRING "The CUDA architectures to build for, or empty for all")

set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_CUDA_STANDARD 17)
set(CMAKE_CUDA_VISIBILITY_PRESET hidden)
set(CMAKE_COMPILE_WARNING_AS_ERROR ${TWIN_WERROR})

set(core core/abi.cpp cpu/device.cpp cpu/programs.cpp)

add_library(twinudf SHARED ${core} host/index.cpp host/scatter.cpp)
set_target_properties(twinudf PROPERTIES SUFFIX ".so") # one file name on every system
target_include_directories(twinudf PRIVATE . PUBLIC include)
# No fused multiply-add on either device: the twins must round alike.
target_compile_options(twinudf PRIVATE
  "$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra;-ffp-contract=off;-fno-math-errno>")

if(CMAKE_SYSTEM_NAME STREQUAL "Linux")
  # The library is loaded beside cuDF and on other machines, so it keeps its runtimes to itself.
  target_link_options(twinudf PRIVATE -static-libstdc++ -static-libgcc LINKER:--exclude-libs,ALL)
endif()

if(TWIN_CUDA)
  set(CMAKE_CUDA_RUNTIME_LIBRARY Static)
  set(CMAKE_CUDA_ARCHITECTURES 75)
  # Here, since CMake's own trial of the compiler needs it too.
  string(APPEND CMAKE_CUDA_FLAGS_INIT " -isystem \"${PROJECT_SOURCE_DIR}/cuda/glibc\"")
  enable_language(CUDA)
  set(architectures 75-real 80-real 90) # 90 also as PTX, for later chips
  if(CMAKE_CUDA_COMPILER_VERSION VERSION_GREATER_EQUAL 12.8)
    list(APPEND architectures 100-real 120-real)
  endif()
  if(NOT TWIN_CHIPS STREQUAL "")
    set(architectures "${TWIN_CHIPS}")
  endif()
  set_target_properties(twinudf PROPERTIES CUDA_ARCHITECTURES "${architectures}")
  target_sources(twinudf PRIVATE cuda/device.cu cuda/programs.cu jni/native.cpp)
  target_compile_options(twinudf PRIVATE
    "$<$<COMPILE_LANGUAGE:CUDA>:--extended-lambda;--fmad=false;--threads=0;-Xcompiler=-Wall,-Wextra>")

  find_package(JNI REQUIRED COMPONENTS JVM)
  target_include_directories(twinudf SYSTEM PRIVATE ${JNI_INCLUDE_DIRS})
else()
  target_sources(twinudf PRIVATE cpu/no_cuda.cpp)
endif()

if(TWIN_FUZZ)
  add_executable(twin_fuzz fuzz/fuzz.cpp ${core} cpu/no_cuda.cpp)
  target_include_directories(twin_fuzz PRIVATE . include)
  # Inlining each kernel once for each instruction set would be two thirds of this build.
  target_compile_definitions(twin_fuzz PRIVATE flatten=)
  set(sanitizers -fsanitize=address,undefined -fno-sanitize-recover=all)
  target_compile_options(twin_fuzz PRIVATE -O1 -g1 -Wall -Wextra -ffp-contract=off ${sanitizers})
  target_link_options(twin_fuzz PRIVATE ${sanitizers})
endif()
