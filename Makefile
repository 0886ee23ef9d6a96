# A thin front over CMake. `make` leaves the command at build/bin/paddle, the Python packages in
# build/python and the C library in build/lib.

BUILD ?= build
# Debian's own Python, since that is the one its NumPy and protobuf packages serve.
PYTHON ?= /usr/bin/python3
JOBS ?= $(shell nproc)

CONFIGURE = cmake -S . -G Ninja -DPython_EXECUTABLE=$(PYTHON) --log-level=WARNING

.PHONY: all extras demo mpi generated test test-all emulate stops bundle wheel reference \
        sanitize asan-build asan tsan fuzz lint format clean packages configure

all: configure
	cmake --build $(BUILD) -j $(JOBS) --target product

# The Python packages for pretrained models and for export. The command then finds them by itself.
extras: all
	tools/python_environment $(PYTHON) tests/requirements.txt $(BUILD)/tests/environment

demo: all
	tools/install_packages demo
	PADDLE=$(abspath $(BUILD))/bin/paddle demo/fashion_mnist/run

# Adds MPI to the build, for training on several machines.
mpi: generated
	$(MAKE) all

# Configures with MPI, and writes the sources that protoc generates.
generated:
	@tools/install_packages build mpi
	$(CONFIGURE) -B $(BUILD)
	cmake --build $(BUILD) --target paddle_generated

# `test` replays only a sample of the recorded cases under each set of flags other than the default.
test: SKIPPED = slow
test-all: SKIPPED = sample
test test-all: generated
	cmake --build $(BUILD) -j $(JOBS)
	ctest --test-dir $(BUILD) -j $(JOBS) --output-on-failure -LE $(SKIPPED)

# The unit tests and all recorded cases on the CUDA emulator.
emulate: generated
	cmake --build $(BUILD) -j $(JOBS)
	ctest --test-dir $(BUILD) -j $(JOBS) --output-on-failure -L emulator -LE sample --no-tests=error

# Stops training at so many random moments. `make test` does a few.
STOPS ?= 200
stops: all
	$(PYTHON) tests/stops.py --paddle $(BUILD)/bin/paddle --stops $(STOPS)

bundle: configure
	cmake --build $(BUILD) -j $(JOBS)
	tools/bundle $(BUILD)

# A wheel that needs only Python and pip, in $(BUILD)/wheel.
wheel: all
	tools/wheel $(PYTHON) $(BUILD)

# Regenerates the reference of the helpers from their docstrings.
reference: configure
	cmake --build $(BUILD) -j $(JOBS) --target paddle_proto
	PYTHONPATH=$(BUILD)/python $(PYTHON) -P -m paddle.commands.reference doc/reference/helpers

# The sanitizers' builds use clang, which compiles them faster than GCC and has libFuzzer.
sanitize: asan tsan

asan-build: packages
	@tools/install_packages sanitize
	CXX=clang++ $(CONFIGURE) -B $(BUILD)/asan -DPADDLE_SANITIZE=address,undefined -DPADDLE_FUZZ=ON
	cmake --build $(BUILD)/asan -j $(JOBS)

asan: asan-build
	ctest --test-dir $(BUILD)/asan -j $(JOBS) --output-on-failure -L '^(unit|memory)$$'

tsan: packages
	@tools/install_packages sanitize
	CXX=clang++ $(CONFIGURE) -B $(BUILD)/tsan -DPADDLE_SANITIZE=thread
	cmake --build $(BUILD)/tsan -j $(JOBS) --target threaded_tests
	ctest --test-dir $(BUILD)/tsan -j $(JOBS) --output-on-failure -L threads

# For each fuzzer.
FUZZ_SECONDS ?= 60
fuzz: asan-build
	tests/fuzz/run $(BUILD)/asan $(FUZZ_SECONDS)

lint: generated
lint format: packages
	@tools/install_packages lint
	tools/$@ $(BUILD)

clean:
	rm -rf $(BUILD)

packages:
	@tools/install_packages build

configure: packages
	@test -f $(BUILD)/build.ninja || $(CONFIGURE) -B $(BUILD)
