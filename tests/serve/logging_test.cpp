// The log, with standard error replaced by a pipe that the test reads when it chooses.
#include "server/serve/logging.hpp"

#include <array>
#include <string>

#include <fcntl.h>
#include <gtest/gtest.h>
#include <unistd.h>

namespace kerf {
namespace {

class PipedLog : public testing::Test {
 protected:
  void SetUp() override {
    ASSERT_EQ(pipe(ends_.data()), 0);
    ASSERT_GT(fcntl(ends_[1], F_SETPIPE_SZ, 4096), 0);
    ASSERT_EQ(dup2(ends_[1], STDERR_FILENO), STDERR_FILENO);
  }

  void TearDown() override {
    dup2(real_stderr_, STDERR_FILENO);
    for (const int descriptor : {real_stderr_, ends_[0], ends_[1]}) close(descriptor);
  }

  std::string read_line() {
    std::string line;
    for (char c = 0; read(ends_[0], &c, 1) == 1 && c != '\n';) line += c;
    return line;
  }

 private:
  int real_stderr_ = dup(STDERR_FILENO);
  std::array<int, 2> ends_{};
};

TEST_F(PipedLog, DropsWhatPassesItsQueueAndSaysHowMuch) {
  constexpr int kWritten = 3000;
  const LogWriter log{false, LogLevel::kInfo};
  for (int i = 0; i < kWritten; ++i) log.write({LogLevel::kInfo, std::string(1000, 'x')});

  // This is more than the pipe holds, so the queue then has space.
  int received = 0;
  for (; received < 200; ++received) read_line();
  log.write({LogLevel::kInfo, "the end"});

  int lost = 0;
  for (std::string line = read_line(); !line.ends_with("the end"); line = read_line()) {
    if (const std::size_t level = line.find("warning "); level != std::string::npos) {
      lost += std::stoi(line.substr(level + 8));
    } else {
      ++received;
    }
  }
  EXPECT_GT(lost, 0);
  EXPECT_GT(received, 1000);  // That is 1 MiB.
  EXPECT_EQ(received + lost, kWritten);
}

}  // namespace
}  // namespace kerf
