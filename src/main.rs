fn main() -> std::process::ExitCode {
    slugwatch::main()
}
