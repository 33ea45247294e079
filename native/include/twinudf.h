/* The C ABI of twinudf's kernels: one call, by name, on Arrow-layout buffers. */
#ifndef TWINUDF_H
#define TWINUDF_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define TWIN_API __attribute__((visibility("default")))

typedef enum twin_type {
  TWIN_INT32 = 0,
  TWIN_FLOAT32 = 1,
  TWIN_FLOAT64 = 2,
  TWIN_DECIMAL32 = 3,
  TWIN_DECIMAL64 = 4,
  TWIN_DECIMAL128 = 5,
  TWIN_STRING = 6,
  TWIN_LIST = 7,
  TWIN_INT64 = 8,
  TWIN_BOOL = 9,    /* a byte for each row, as in cuDF */
  TWIN_BINARY = 10, /* laid out as a string */
  TWIN_STRUCT = 11,
  TWIN_INT8 = 12,
  TWIN_INT16 = 13
} twin_type;

enum { TWIN_MOST_CHILDREN = 16 };

typedef enum twin_status {
  TWIN_OK = 0,
  TWIN_BAD_ARGUMENT = 1,  /* an unknown kernel, or the wrong number or type of columns */
  TWIN_ROW_FAILED = 2,    /* the function rejects a row: see twin_error.row */
  TWIN_TOO_LARGE = 3,     /* a string result would pass 2 GiB: call again with fewer rows */
  TWIN_OUT_OF_MEMORY = 4, /* the allocator returned NULL */
  TWIN_NO_GPU = 5,        /* no CUDA in this build, no GPU, or a driver that is too old */
  TWIN_INTERNAL = 6       /* a CUDA error, or our bug */
} twin_status;

/*
 * A view of one column, as Arrow lays it out. The buffers are all on the host or all on the GPU.
 * `width` counts a struct's fields, or each row's elements in lists without offsets. Where there
 * are offsets it counts the bytes or elements of all rows, which twin_run needs and a binary result
 * has.
 */
typedef struct twin_column {
  int32_t type;                    /* a twin_type */
  int32_t scale;                   /* decimals: digits after the point */
  int64_t rows;                    /* a column of one row is a constant for the whole call */
  int64_t offset;                  /* index of the first row in validity, offsets and values */
  int64_t width;                   /* as above */
  const uint8_t* validity;         /* NULL when no row is null */
  const int32_t* offsets;          /* strings and lists */
  const void* values;              /* fixed-width values, or the bytes of strings */
  const struct twin_column* child; /* lists: the elements; structs: an array of the fields */
} twin_column;

/*
 * Returns `bytes` (never 0) of memory aligned to 16, or NULL. The caller owns every block: after
 * the call it keeps those that the result points to and frees the rest, on the call's stream.
 */
typedef void* (*twin_allocate)(void* allocator, int64_t bytes);

typedef struct twin_request {
  const char* kernel;
  int64_t rows;
  const twin_column* columns;
  const int64_t* options; /* each kernel documents its own; missing ones take their defaults */
  int32_t column_count;
  int32_t option_count;
  int32_t on_gpu;
  twin_allocate allocate;
  void* allocator;
  void* stream;          /* a cudaStream_t; the result is ready in stream order */
  twin_column* children; /* on the host: room for TWIN_MOST_CHILDREN children of the result */
} twin_request;

typedef struct twin_error {
  int64_t row; /* TWIN_ROW_FAILED: the first such row */
  char message[512];
} twin_error;

/* Runs a kernel. Each buffer of `result` is NULL or the start of a block from the allocator. */
TWIN_API twin_status twin_call(const twin_request* request, twin_column* result, twin_error* error);

/* A compiled UDF. The constants must stay where they are until it is unloaded. */
typedef struct twin_program {
  const void* code;      /* PTX with its final 0, or on the host the address of its twin_rows */
  const void* cubin;     /* machine code to take in its place if it suits the GPU, or NULL */
  const void* constants; /* on the host */
  int64_t constant_bytes;
  int32_t on_gpu;
} twin_program;

typedef struct twin_loaded twin_loaded;

/* Puts the code and the constants on the current GPU, until twin_unload. */
TWIN_API twin_status twin_load(const twin_program* program, twin_loaded** loaded,
                               twin_error* error);
TWIN_API void twin_unload(twin_loaded* loaded);

/*
 * Runs a compiled UDF on the request's columns, which start at offset 0 and whose lists have
 * offsets. The caller gives the types of `result` and of all its children, and the call fills in
 * the rest. Threads may share `loaded`. A row that the program hands over to Python is null in the
 * result. `causes` is NULL if there is none. Otherwise it is a block with the number of each such
 * row's cause, and negative for the rest.
 */
TWIN_API twin_status twin_run(const twin_request* request, const twin_loaded* loaded,
                              twin_column* result, const int32_t** causes, twin_error* error);

/* TWIN_OK if kernels can run on a GPU here; otherwise the message gives the cause and the fix. */
TWIN_API twin_status twin_check_gpu(twin_error* error);

/* The CUDA version of this build, such as 13000, or 0 for a build without CUDA. */
TWIN_API int32_t twin_cuda_version(void);

#ifdef __cplusplus
}
#endif

#endif
