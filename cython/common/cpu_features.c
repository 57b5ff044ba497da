/* Tells a `cloned` function which instruction sets it may use. Only a build by Zig has this file.
 *
 * Clang's clones call __cpu_indicator_init and then read __cpu_features2, both of which belong to
 * a compiler's run-time library. Zig's are stubs, with which the slowest clone would always run.
 */
#ifdef __x86_64__
#include <cpuid.h>

enum { LEVELS_WORD = 2, X86_64_V3 = 1 << 1, X86_64_V4 = 1 << 2 }; /* as GCC and Clang number them */
enum { AVX_REGISTERS = 0x06, AVX512_REGISTERS = 0xe6 };           /* in the register XCR0 */

unsigned __cpu_features2[4];

static int has(unsigned found, unsigned needed) { return (found & needed) == needed; }

static unsigned levels(void) {
    unsigned basic = 0, extended = 0, structured = 0, saved_by_system, unused;
    __get_cpuid(1, &unused, &unused, &basic, &unused);
    __get_cpuid(0x80000001, &unused, &unused, &extended, &unused);
    __get_cpuid_count(7, 0, &unused, &structured, &unused, &unused);
    if (!has(basic, bit_OSXSAVE | bit_AVX | bit_FMA | bit_F16C | bit_MOVBE) ||
        !has(extended, bit_LZCNT) || !has(structured, bit_AVX2 | bit_BMI | bit_BMI2))
        return 0;
    __asm__ volatile("xgetbv" : "=a"(saved_by_system), "=d"(unused) : "c"(0));
    if (!has(saved_by_system, AVX_REGISTERS))
        return 0;
    if (!has(saved_by_system, AVX512_REGISTERS) ||
        !has(structured, bit_AVX512F | bit_AVX512BW | bit_AVX512CD | bit_AVX512DQ | bit_AVX512VL))
        return X86_64_V3;
    return X86_64_V3 | X86_64_V4;
}

/* On Windows this runs before every call of a clone. */
int __cpu_indicator_init(void) {
    static int is_known;
    if (!is_known) {
        __cpu_features2[LEVELS_WORD] = levels();
        is_known = 1;
    }
    return 0;
}
#endif
