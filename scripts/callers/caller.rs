//! A bare program for a small core, into which the field or curve `f` is inlined. It reads its secrets from standard
//! input. With `--cfg leak` it branches on one, to show that the comparison of traces can see that.

#![no_std]
#![no_main]

use core::arch::asm;
use core::hint::black_box;

#[allow(dead_code)]
mod f {
    include!(env!("FIELD"));
}

use f::Fe;

fn system_call([arm, riscv]: [usize; 2], buffer: &mut [u8]) {
    let (address, length) = (buffer.as_mut_ptr(), buffer.len());
    // SAFETY: the call reads into the buffer, or exits.
    unsafe {
        #[cfg(target_arch = "riscv32")]
        asm!("ecall", inout("a0") 0 => _, in("a1") address, in("a2") length, in("a7") riscv);
        #[cfg(target_arch = "arm")]
        asm!("push {{r7}}", "mov r7, r3", "svc 0", "pop {{r7}}", inout("r0") 0 => _, in("r1") address, in("r2") length, in("r3") arm);
    }
    _ = (arm, riscv);
}

/// Each flag comes from one inlined function, or from the caller's own arithmetic, and steers the next.
#[inline(never)]
fn choose(x: &mut Fe, y: &mut Fe, secrets: &[u8; 256]) {
    Fe::cswap(x, y, secrets[0] & 1 == 1);
    *x = Fe::select(x, y, secrets[1] >> 7 == 1);
    Fe::cswap(x, y, secrets[2] == 0);
    *y = Fe::select(x, y, x.is_zero());
    Fe::cswap(x, y, y.is_odd());
    *x = Fe::select(y, x, x == y);
    let (read, is_canonical) = Fe::ct_from_bytes(secrets[3..].first_chunk().unwrap());
    *y = Fe::select(y, &read, is_canonical);
    *y = (-*x).half() - *y;
}

#[unsafe(no_mangle)]
extern "C" fn _start() {
    let mut secrets = [0; 256];
    system_call([3, 63], &mut secrets);
    if cfg!(leak) && secrets[0] & 1 == 1 {
        black_box(&secrets);
    }
    let [mut x, mut y] = [4, 128].map(|start| Fe::from_bytes_reduce(&secrets[start..][..Fe::BYTES]));
    choose(&mut x, &mut y, &secrets);
    x = Fe::select(&x, &y, x.is_square()).inv();
    let (root, has_root) = x.ct_sqrt();
    black_box((Fe::select(&y, &root, has_root).pow(&secrets[..2]) * y).to_bytes());
    #[cfg(curve)]
    {
        let (public, _) = f::ct_public_key(secrets.first_chunk().unwrap());
        black_box(f::ct_dh(secrets.last_chunk().unwrap(), &public));
    }
    system_call([1, 93], &mut []);
}

#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    // SAFETY: the address is not mapped, so the emulator stops and reports it.
    unsafe { core::mem::transmute::<usize, fn() -> !>(1)() }
}
