// Reads and writes each word once, with too little arithmetic to count.
kernel void pass_over(global uint4* words) {
    words[get_global_id(0)] += 1;
}
