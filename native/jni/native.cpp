// JNI for io.twinudf.gpu.Native, which documents the arrays that cross here.
#include <jni.h>

#include <deque>
#include <new>
#include <vector>

#include "twinudf.h"

namespace {

struct JavaAllocator {
  JNIEnv* env;
  jobject allocator;
  jmethodID method;
};

/// A Java exception, such as the plugin's request to retry, stays pending and reaches the caller.
void* allocate(void* state, int64_t bytes) {
  const auto& [env, allocator, method] = *static_cast<JavaAllocator*>(state);
  const jlong address = env->CallLongMethod(allocator, method, static_cast<jlong>(bytes));
  return env->ExceptionCheck() ? nullptr : reinterpret_cast<void*>(address);
}

std::vector<jlong> read_longs(JNIEnv* env, jlongArray array) {
  std::vector<jlong> values(env->GetArrayLength(array));
  env->GetLongArrayRegion(array, 0, static_cast<jsize>(values.size()), values.data());
  return values;
}

std::vector<twin_node> read_nodes(JNIEnv* env, jlongArray array) {
  const jsize longs = env->GetArrayLength(array);
  std::vector<twin_node> nodes(longs * sizeof(jlong) / sizeof(twin_node));
  env->GetLongArrayRegion(array, 0, longs, reinterpret_cast<jlong*>(nodes.data()));
  return nodes;
}

twin_column read_column(const jlong*& field, std::deque<twin_column>& children) {
  twin_column column{};
  column.type = static_cast<int32_t>(*field++);
  column.scale = static_cast<int32_t>(*field++);
  column.rows = *field++;
  column.validity = reinterpret_cast<const uint8_t*>(*field++);
  column.offsets = reinterpret_cast<const int32_t*>(*field++);
  column.values = reinterpret_cast<const void*>(*field++);
  if (column.type == TWIN_LIST) column.child = &children.emplace_back(read_column(field, children));
  return column;
}

/// Adds a result and its children. Its nulls are not counted, which -1 says.
void add_nodes(const twin_column& column, std::vector<twin_node>& nodes) {
  nodes.push_back({const_cast<uint8_t*>(column.validity), const_cast<int32_t*>(column.offsets),
                   const_cast<void*>(column.values), 0, 0, 0, column.rows, column.validity ? -1 : 0,
                   column.width});
  const int64_t children = column.type == TWIN_STRUCT ? column.width : column.type == TWIN_LIST;
  for (int i = 0; i < children; ++i) add_nodes(column.child[i], nodes);
}

void throw_failure(JNIEnv* env, twin_status status, const twin_error& error) {
  if (env->ExceptionCheck()) return;
  const jclass type = env->FindClass("io/twinudf/gpu/Native$Failure");
  if (!type) return;
  const jmethodID constructor = env->GetMethodID(type, "<init>", "(IJLjava/lang/String;)V");
  const jstring message = constructor ? env->NewStringUTF(error.message) : nullptr;
  if (!message) return;
  const jobject failure =
      env->NewObject(type, constructor, jint{status}, static_cast<jlong>(error.row), message);
  if (failure) env->Throw(static_cast<jthrowable>(failure));
}

/// Has `run` make a request that allocates through Java. True unless it left an exception pending.
template <class Run>
bool with_request(JNIEnv* env, jlong rows, jobject allocator, jlong stream, Run run) try {
  JavaAllocator state{env, allocator,
                      env->GetMethodID(env->GetObjectClass(allocator), "applyAsLong", "(J)J")};
  if (!state.method) return false;
  twin_request request{};
  request.rows = rows;
  request.on_gpu = 1;
  request.allocate = allocate;
  request.allocator = &state;
  request.stream = reinterpret_cast<void*>(stream);
  twin_error error;
  const twin_status status = run(request, error);
  if (status) throw_failure(env, status, error);
  return !status;
} catch (const std::bad_alloc&) {
  throw_failure(env, TWIN_OUT_OF_MEMORY, {-1, "out of host memory"});
  return false;
}

}  // namespace

extern "C" JNIEXPORT void JNICALL Java_io_twinudf_gpu_Native_checkGpu(JNIEnv* env, jclass) {
  twin_error error;
  if (const twin_status status = twin_check_gpu(&error)) throw_failure(env, status, error);
}

extern "C" JNIEXPORT jlongArray JNICALL
Java_io_twinudf_gpu_Native_call(JNIEnv* env, jclass, jstring kernel, jlong rows, jlongArray columns,
                                jlongArray options, jobject allocator, jlong stream) {
  std::vector<twin_node> nodes;
  const auto call = [&](twin_request& request, twin_error& error) {
    std::vector<char> name(env->GetStringUTFLength(kernel) + 1);
    env->GetStringUTFRegion(kernel, 0, env->GetStringLength(kernel), name.data());
    const std::vector<jlong> fields = read_longs(env, columns), longs = read_longs(env, options);
    const std::vector<int64_t> option_values(longs.begin(), longs.end());
    std::deque<twin_column> children;
    std::vector<twin_column> arguments;
    for (const jlong* field = fields.data(); field < fields.data() + fields.size();) {
      arguments.push_back(read_column(field, children));
    }
    request.kernel = name.data();
    request.columns = arguments.data();
    request.column_count = static_cast<int32_t>(arguments.size());
    request.options = option_values.data();
    request.option_count = static_cast<int32_t>(option_values.size());
    twin_column result, result_children[TWIN_MOST_CHILDREN];
    request.children = result_children;
    const twin_status status = twin_call(&request, &result, &error);
    if (!status) add_nodes(result, nodes);
    return status;
  };
  if (!with_request(env, rows, allocator, stream, call)) return nullptr;
  const auto longs = static_cast<jsize>(nodes.size() * sizeof(twin_node) / sizeof(jlong));
  const jlongArray array = env->NewLongArray(longs);
  if (array) env->SetLongArrayRegion(array, 0, longs, reinterpret_cast<jlong*>(nodes.data()));
  return array;
}

extern "C" JNIEXPORT jlong JNICALL Java_io_twinudf_gpu_Native_load(JNIEnv* env, jclass, jobject ptx,
                                                                   jobject cubin,
                                                                   jobject constants) {
  const twin_program program{
      env->GetDirectBufferAddress(ptx), cubin ? env->GetDirectBufferAddress(cubin) : nullptr,
      env->GetDirectBufferAddress(constants), env->GetDirectBufferCapacity(constants), 1};
  twin_loaded* loaded = nullptr;
  twin_error error;
  if (const twin_status status = twin_load(&program, &loaded, &error))
    throw_failure(env, status, error);
  return reinterpret_cast<jlong>(loaded);
}

extern "C" JNIEXPORT void JNICALL Java_io_twinudf_gpu_Native_unload(JNIEnv*, jclass, jlong loaded) {
  twin_unload(reinterpret_cast<twin_loaded*>(loaded));
}

extern "C" JNIEXPORT jlong JNICALL Java_io_twinudf_gpu_Native_run(JNIEnv* env, jclass, jlong loaded,
                                                                  jlong rows, jlongArray inputs,
                                                                  jlongArray outputs,
                                                                  jobject allocator, jlong stream) {
  const int32_t* causes = nullptr;
  with_request(env, rows, allocator, stream, [&](twin_request& request, twin_error& error) {
    std::vector<twin_node> given = read_nodes(env, inputs), made = read_nodes(env, outputs);
    const twin_status status =
        twin_run(&request, reinterpret_cast<twin_loaded*>(loaded), given.data(),
                 static_cast<int32_t>(given.size()), made.data(), &causes, &error);
    if (!status) {
      env->SetLongArrayRegion(outputs, 0, env->GetArrayLength(outputs),
                              reinterpret_cast<jlong*>(made.data()));
    }
    return status;
  });
  return reinterpret_cast<jlong>(causes);
}
