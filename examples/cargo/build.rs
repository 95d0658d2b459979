fn main() {
    limbsmith::build_script("limbsmith.toml");
}
