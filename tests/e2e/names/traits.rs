// Works in a method of a trait.
mod grid {
    pub struct Mesh;

    pub trait Step {
        fn step(&self);
    }

    impl Step for Mesh {
        #[inline(never)]
        fn step(&self) {
            for i in 0..500_000_000u64 {
                std::hint::black_box(i);
            }
        }
    }
}

fn main() {
    grid::Step::step(&grid::Mesh);
}
