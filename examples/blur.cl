// The mean of each pixel's 3 x 3 neighbourhood. The picture's edge is repeated outward.
kernel void blur(global const float* image, global float* blurred, int width, int height) {
    const int x = get_global_id(0), y = get_global_id(1);
    if (x >= width || y >= height) return;
    float sum = 0;
    for (int dy = -1; dy <= 1; ++dy)
        for (int dx = -1; dx <= 1; ++dx)
            sum += image[clamp(y + dy, 0, height - 1) * width + clamp(x + dx, 0, width - 1)];
    blurred[y * width + x] = sum / 9;
}
