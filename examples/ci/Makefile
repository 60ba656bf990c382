# Aligned functions keep an unrelated edit from changing the time of a loop.
engine_bench: engine_bench.cpp
	$(CXX) -O2 -falign-functions=64 $< -o $@ -lbenchmark -lpthread
