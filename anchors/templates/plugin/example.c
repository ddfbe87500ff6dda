__attribute__((${spelling})) int marked(int value) { return value + 1; }

int main(void) { return marked(-1); }
