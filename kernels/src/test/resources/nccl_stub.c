/* Stands in for NCCL and for CUDA's streams, and writes down each call. With -DREAL_HEADERS and
   NVIDIA's include folders, the compiler checks these definitions against nccl.h and cuda.h. */
#include <stddef.h>
#include <stdio.h>
#include <string.h>

#ifdef REAL_HEADERS
#include <cuda.h>
#include <nccl.h>
_Static_assert(ncclFloat32 == 7 && ncclSum == 0 && ncclUnhandledCudaError == 1 && sizeof(ncclUniqueId) == 128, "nccl.h");
_Static_assert(CU_STREAM_NON_BLOCKING == 1 && CU_EVENT_DISABLE_TIMING == 2, "cuda.h");
#else
typedef struct { char internal[128]; } ncclUniqueId;
typedef int ncclResult_t, ncclDataType_t, ncclRedOp_t, CUresult;
typedef void *ncclComm_t, *cudaStream_t, *CUstream, *CUevent;
#endif

char calls[4096];
#define NOTE(...) (sprintf(calls + strlen(calls), __VA_ARGS__), 0)

ncclResult_t ncclGetUniqueId(ncclUniqueId *id) {
  for (int i = 0; i < 128; i++) id->internal[i] = (char) i;
  return NOTE("id\n");
}

ncclResult_t ncclCommInitRank(ncclComm_t *comm, int ranks, ncclUniqueId id, int rank) {
  *comm = (ncclComm_t) 0xC0;
  return NOTE("rank %d of %d, id %d..%d\n", rank, ranks, id.internal[1], id.internal[127]);
}

ncclResult_t ncclAllReduce(const void *from, void *to, size_t count, ncclDataType_t type,
                           ncclRedOp_t op, ncclComm_t comm, cudaStream_t stream) {
  if (count == 13) return 5;
  if (count == 14) return 1;
  return NOTE("reduce %p to %p: %zu of type %d, op %d, %p on %p\n", from, to, count, type, op, comm, stream);
}

const char *ncclGetErrorString(ncclResult_t result) { return result == 5 ? "misuse" : "a CUDA error"; }

const char *ncclGetLastError(ncclComm_t comm) { return comm ? "" : "the last warning\n"; }

ncclResult_t ncclCommAbort(ncclComm_t comm) { return NOTE("abort %p\n", comm); }

CUresult cuStreamCreate(CUstream *stream, unsigned flags) {
  *stream = (CUstream) 0x52;
  return NOTE("stream %u\n", flags);
}

CUresult cuEventCreate(CUevent *event, unsigned flags) {
  *event = (CUevent) 0xE0;
  return NOTE("event %u\n", flags);
}

CUresult cuEventRecord(CUevent event, CUstream stream) { return NOTE("record %p on %p\n", event, stream); }

CUresult cuStreamWaitEvent(CUstream stream, CUevent event, unsigned flags) {
  return NOTE("%p waits for %p, %u\n", stream, event, flags);
}

CUresult cuEventDestroy_v2(CUevent event) { return NOTE("free %p\n", event); }

CUresult cuStreamDestroy_v2(CUstream stream) { return NOTE("free %p\n", stream); }
