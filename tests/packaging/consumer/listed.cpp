namespace my {
bool run_layers();
}

int main() { return my::run_layers() ? 0 : 1; }
