// The system calls behind instrumentation.cpp, on POSIX.
#pragma once

#include <pthread.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <catch2/catch_test_macros.hpp>
#include <csignal>
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

namespace test::platform {

inline std::size_t get_page_size() { return static_cast<std::size_t>(sysconf(_SC_PAGESIZE)); }

/// Allocates `bytes`, a multiple of the page size, between two inaccessible pages.
inline char* allocate_guarded(std::size_t bytes) {
  void* mapping =
      mmap(nullptr, bytes + 2 * get_page_size(), PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  REQUIRE(mapping != MAP_FAILED);
  char* begin = static_cast<char*>(mapping) + get_page_size();
  REQUIRE(mprotect(begin, bytes, PROT_READ | PROT_WRITE) == 0);
  return begin;
}

inline void free_guarded(char* begin, std::size_t bytes) {
  munmap(begin - get_page_size(), bytes + 2 * get_page_size());
}

inline std::size_t measure_stack_usage(const std::function<void()>& call) {
  static constexpr unsigned char fill_byte = 0xa5;
  struct Job {
    const std::function<void()>& call;
    std::vector<unsigned char> stack = std::vector<unsigned char>(1 << 20, fill_byte);
    std::uintptr_t top = 0;
  } job{call};
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstack(&attributes, job.stack.data(), job.stack.size());
  const auto run = [](void* erased) -> void* {
    static_cast<Job*>(erased)->top = reinterpret_cast<std::uintptr_t>(__builtin_frame_address(0));
    static_cast<Job*>(erased)->call();
    return nullptr;
  };
  pthread_t thread{};
  REQUIRE(pthread_create(&thread, &attributes, run, &job) == 0);
  pthread_join(thread, nullptr);
  pthread_attr_destroy(&attributes);
  const auto is_used = [](unsigned char byte) { return byte != fill_byte; };
  return job.top - reinterpret_cast<std::uintptr_t>(
                       &*std::find_if(job.stack.begin(), job.stack.end(), is_used));
}

/// Runs `call` in a child process. Returns its standard error if it aborts, and otherwise "".
inline std::string capture_abort_message(const std::function<void()>& call) {
  int pipe_ends[2] = {};
  if (pipe(pipe_ends) != 0) return "";
  const pid_t child = fork();
  if (child == 0) {
    const rlimit no_core{0, 0};
    setrlimit(RLIMIT_CORE, &no_core);
    std::signal(SIGABRT, SIG_DFL);
    dup2(pipe_ends[1], STDERR_FILENO);
    call();
    _exit(0);
  }
  close(pipe_ends[1]);
  int status = 0;
  waitpid(child, &status, 0);
  char text[512] = {};
  const bool printed = read(pipe_ends[0], text, sizeof text - 1) > 0;
  close(pipe_ends[0]);
  return printed && WIFSIGNALED(status) && WTERMSIG(status) == SIGABRT ? text : "";
}

}  // namespace test::platform
