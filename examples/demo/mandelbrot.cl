// The Mandelbrot set: how many steps each point takes to escape, up to `limit`.
// Rows through the set cost far more than the others, so equal shares of rows would not be equal work.
kernel void mandelbrot(global ushort* steps, int limit) {
    const size_t column = get_global_id(0), row = get_global_id(1);
    const size_t width = get_global_size(0), height = get_global_size(1);
    const float2 c = (float2)(-2.0f + 2.5f * column / width, -1.25f + 2.5f * row / height);

    float2 z = 0;
    int step = 0;
    while (step < limit && z.x * z.x + z.y * z.y <= 4) {
        z = (float2)(z.x * z.x - z.y * z.y, 2 * z.x * z.y) + c;
        ++step;
    }
    steps[row * width + column] = step;
}
