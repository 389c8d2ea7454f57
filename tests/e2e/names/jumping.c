/* Reaches the same nameless code by three calls in turn, for 0.1, 0.2 and 0.1 s. */
void first(double seconds);
void second(double seconds);

void (*volatile through_pointer)(double seconds) = first;

int main(void)
{
    for (int i = 0; i < 2; i++) {
        first(0.05);
        second(0.05);
        through_pointer(0.05);
    }
    return 0;
}
