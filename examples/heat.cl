// One time step of heat flow on a plate whose border keeps its temperature.
kernel void diffuse(global const float* now, global float* next, int w, int h) {
    const int x = get_global_id(0), y = get_global_id(1), i = y * w + x;
    if (x == 0 || y == 0 || x >= w - 1 || y >= h - 1) return;
    next[i] = 0.25f * (now[i - 1] + now[i + 1] + now[i - w] + now[i + w]);
}
