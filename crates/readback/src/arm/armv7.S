/* In the ARM state, pc reads 8 bytes ahead. */
#define FROM_HERE (.Lconstants - (1f + 8))
#define FIND_CONSTANTS(reg) movw reg, :lower16:FROM_HERE; movt reg, :upper16:FROM_HERE; 1: add reg, pc, reg
    .arm
