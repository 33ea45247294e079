// JNI for io.twinudf.gpu.Native, which documents the arrays that cross here.
#include <jni.h>

#include <deque>
#include <new>
#include <vector>

#include "core/shapes.hpp"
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

/// Columns from Java's array of their fields. It holds their children too.
class Columns {
 public:
  Columns(JNIEnv* env, jlongArray array) {
    const std::vector<jlong> fields = read_longs(env, array);
    for (const jlong* field = fields.data(); field < fields.data() + fields.size();) {
      columns_.push_back(read(field));
    }
  }

  twin_column& first() { return columns_.front(); }

  void pass_in(twin_request& request) const {
    request.columns = columns_.data();
    request.column_count = static_cast<int32_t>(columns_.size());
  }

 private:
  twin_column read(const jlong*& field) {
    twin_column column{};
    column.type = static_cast<int32_t>(*field++);
    column.scale = static_cast<int32_t>(*field++);
    column.rows = *field++;
    column.width = *field++;
    column.validity = reinterpret_cast<const uint8_t*>(*field++);
    column.offsets = reinterpret_cast<const int32_t*>(*field++);
    column.values = reinterpret_cast<const void*>(*field++);
    std::vector<twin_column>& children = children_.emplace_back();
    for (int64_t i = 0; i < twin::child_count(column); ++i) children.push_back(read(field));
    column.child = children.data();
    return column;
  }

  std::vector<twin_column> columns_;
  std::deque<std::vector<twin_column>> children_;
};

void add_fields(const twin_column& column, std::vector<jlong>& fields) {
  fields.insert(fields.end(),
                {column.type, column.scale, column.rows, column.width,
                 reinterpret_cast<jlong>(column.validity), reinterpret_cast<jlong>(column.offsets),
                 reinterpret_cast<jlong>(column.values)});
  for (int64_t i = 0; i < twin::child_count(column); ++i) add_fields(column.child[i], fields);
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
  std::vector<jlong> fields;
  const auto call = [&](twin_request& request, twin_error& error) {
    std::vector<char> name(env->GetStringUTFLength(kernel) + 1);
    env->GetStringUTFRegion(kernel, 0, env->GetStringLength(kernel), name.data());
    const std::vector<jlong> longs = read_longs(env, options);
    const std::vector<int64_t> option_values(longs.begin(), longs.end());
    const Columns arguments(env, columns);
    arguments.pass_in(request);
    request.kernel = name.data();
    request.options = option_values.data();
    request.option_count = static_cast<int32_t>(option_values.size());
    twin_column result, result_children[TWIN_MOST_CHILDREN];
    request.children = result_children;
    const twin_status status = twin_call(&request, &result, &error);
    if (!status) add_fields(result, fields);
    return status;
  };
  if (!with_request(env, rows, allocator, stream, call)) return nullptr;
  const auto longs = static_cast<jsize>(fields.size());
  const jlongArray array = env->NewLongArray(longs);
  if (array) env->SetLongArrayRegion(array, 0, longs, fields.data());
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
    Columns arguments(env, inputs), made(env, outputs);
    arguments.pass_in(request);
    const twin_status status =
        twin_run(&request, reinterpret_cast<twin_loaded*>(loaded), &made.first(), &causes, &error);
    if (!status) {
      std::vector<jlong> fields;
      add_fields(made.first(), fields);
      env->SetLongArrayRegion(outputs, 0, static_cast<jsize>(fields.size()), fields.data());
    }
    return status;
  });
  return reinterpret_cast<jlong>(causes);
}
