/* Words that several work-items share. */

/* OpenCL 1.2 has no atomic load or store, and their stand-ins cost a fence or a queue. */
#if CLANG_VECTORS
#define READ(at) __atomic_load_n(at, __ATOMIC_RELAXED)
#define WRITE(at, value) __atomic_store_n(at, value, __ATOMIC_RELAXED)
#elif NVIDIA_GENERATION
#define READ(at) (*(volatile global uint *)(at))
#define WRITE(at, value) (*(volatile global uint *)(at) = (value))
#else
#define READ(at) atomic_or(at, 0)
#define WRITE(at, value) atomic_xchg(at, value)
#endif

/* These two skip the atomic operation where it would change nothing. */
INLINE void lower_to(global uint *at, uint value)
{
    if (value < READ(at))
        atomic_min(at, value);
}

INLINE void raise_to(global uint *at, uint value)
{
    if (value > READ(at))
        atomic_max(at, value);
}

#ifdef __ENDIAN_LITTLE__
#define LOW(at) ((global uint *)(at))
#define HIGH(at) ((global uint *)(at) + 1)
#else
#define LOW(at) ((global uint *)(at) + 1)
#define HIGH(at) ((global uint *)(at))
#endif

/* Atomics of 64 bits are optional. */
INLINE void add_wide(global ulong *sum, ulong term)
{
    const uint low = term;
    const uint high = (term >> 32) + (low && atomic_add(LOW(sum), low) > ~low);
    if (high)
        atomic_add(HIGH(sum), high);
}
