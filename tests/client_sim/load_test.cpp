// kerf-sim and the client library on real sockets, against a real server on loopback.
#include <csignal>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <thread>

#include <fcntl.h>
#include <gmock/gmock.h>
#include <netinet/in.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include "client_sim/client/client.hpp"
#include "client_sim/load/display.hpp"
#include "client_sim/load/flags.hpp"
#include "client_sim/load/json.hpp"
#include "client_sim/load/program.hpp"

namespace kerf::sim {
namespace {

using namespace std::chrono_literals;
using testing::HasSubstr;
using Words = std::vector<std::string>;

std::vector<const char*> pointers_to(const char* program, const Words& words) {
  std::vector<const char*> pointers{program};
  for (const std::string& word : words) pointers.push_back(word.c_str());
  return pointers;
}

struct ScratchFolder {
  ScratchFolder() { EXPECT_NE(mkdtemp(path.data()), nullptr); }
  ~ScratchFolder() { std::filesystem::remove_all(path); }

  [[nodiscard]] std::string write(const std::string& name, const std::string& text) const {
    std::ofstream{path + "/" + name} << text;
    return path + "/" + name;
  }

  std::string path = testing::TempDir() + "kerf-sim-XXXXXX";
};

/// A program whose standard output can be read. It does not outlive the test.
class Child {
 public:
  Child(const char* program, const Words& words) {
    std::vector<const char*> arguments = pointers_to(program, words);
    arguments.push_back(nullptr);
    std::array<int, 2> ends{};
    EXPECT_EQ(pipe2(ends.data(), O_CLOEXEC), 0);
    pid_ = fork();
    if (pid_ == 0) {
      prctl(PR_SET_PDEATHSIG, SIGKILL);
      std::signal(SIGHUP, SIG_DFL);  // In case the tests run under nohup.
      dup2(ends[1], STDOUT_FILENO);
      execv(program, const_cast<char* const*>(arguments.data()));
      _exit(127);
    }
    close(ends[1]);
    output_ = ends[0];
  }
  ~Child() {
    end_with(SIGKILL);
    close(output_);
  }

  /// Gives its exit status, or -1.
  int end_with(int signal) {
    int status = 0;
    if (pid_ <= 0) return -1;
    kill(pid_, signal);
    waitpid(std::exchange(pid_, 0), &status, 0);
    return WIFEXITED(status) ? WEXITSTATUS(status) : -1;
  }

  [[nodiscard]] std::string read_up_to(char end) const {
    std::string text;
    for (char next = 0; read(output_, &next, 1) == 1 && next != end;) text += next;
    return text;
  }

 private:
  pid_t pid_ = 0;
  int output_ = -1;
};

constexpr const char* kQuickArena = R"(
mode = "sandbox"
size = [16, 9]
seconds = 600
lobby_seconds = 0
countdown_seconds = 0
players = { min = 1, max = 2 }
limits = { stroke_length = 12 }
[[shape]]
name = "block"
box = [4, 4]
[[place]]
shape = "block"
at = [0, 2]
)";

struct RealServer {
  explicit RealServer(const std::string& join = "open")
      : process{KERF_PROGRAM,
                {"serve", "--listen", "127.0.0.1:0", "--threads", "1", "--max-load", "100", "--join", join,
                 "--data-dir", folder.path + "/data", "--arenas",
                 std::filesystem::path{folder.write("quick.toml", kQuickArena)}.parent_path()}} {}

  [[nodiscard]] std::string next_url() const {
    const std::string line = process.read_up_to('\n');
    return line.substr(line.rfind(' ') + 1);
  }

  ScratchFolder folder;
  Child process;
  std::string url = next_url();
  std::string admin_url = next_url();
};

struct SimRun {
  explicit SimRun(const Words& words) {
    std::ostringstream out_stream;
    std::ostringstream err_stream;
    status = run_program(pointers_to("kerf-sim", words), {out_stream, err_stream});
    out = out_stream.str();
    err = err_stream.str();
  }

  /// The first number under this key in the JSON.
  [[nodiscard]] double operator[](const std::string& key) const {
    return std::stod(out.substr(out.find('"' + key + "\": ") + key.size() + 4));
  }

  int status = 0;
  std::string out;
  std::string err;
};

void expect_bad_setup(const Words& words, const std::string& cause) {
  const SimRun run{words};
  EXPECT_EQ(run.status, kExitBadSetup) << cause;
  EXPECT_THAT(run.err, HasSubstr(cause));
  EXPECT_EQ(std::ranges::count(run.err, '\n'), 1) << run.err;
}

Group group_from(const Words& words) {
  std::ostringstream out;
  return parse_flags(pointers_to("kerf-sim", words), out)->plan.groups.at(0);
}

TEST(SimFlags, SetEachPropertyOfTheLink) {
  const Group group =
      group_from({"--server=s", "--loss=0.1", "--burst-loss=0.2", "--burst-length=3", "--bandwidth=64",
                  "--queue=5", "--duplicate=0.6", "--latency=7", "--jitter=8", "--reorder=0.9",
                  "--reorder-delay=10", "--outage=1:2", "--outage=3:0.5:9", "--only=Down"});
  using testing::FieldsAre;
  EXPECT_THAT(group.down,
              FieldsAre(testing::ElementsAre(FieldsAre(1s, 2s, 0s), FieldsAre(3s, 500ms, 9s)), 0.1, 0.2, 3ms,
                        64, 5ms, 0.6, 7ms, 8ms, 0.9, 10ms, 0, false, testing::IsEmpty()));
  EXPECT_TRUE(group.up.perfect());
}

TEST(SimFlags, ReadATokenFileAsAnEditorSavesIt) {
  const ScratchFolder folder;
  const std::string file = folder.write("token", "\xEF\xBB\xBF\r\n secret\r\n\r\n");
  EXPECT_EQ(group_from({"--server=s", "--admin=a", "--admin-token-file", file}).admin_token, "secret");
}

TEST(SimProgram, NamesWhatIsWrongWithAFlagInOneLine) {
  const ScratchFolder folder;
  expect_bad_setup({}, "--server is required");
  for (const auto& [flag, cause] : std::vector<std::pair<std::string, std::string>>{
           {"--loss=10", "--loss takes a number from 0 to 1, not \"10\""},
           {"--loss=nan", "--loss takes"},
           {"--latency=50ms", "--latency takes"},
           {"--clients=-1", "--clients takes a whole number"},
           {"--clients=0", "there are no bots"},
           {"--outage=5", "AT:LENGTH"},
           {"--outage=5:3:2", "never ends"},
           {"--encoding=zip", "dense, packed or plain"},
           {"--json=" + folder.path + "/no/such.json", "cannot write"}}) {
    expect_bad_setup({"--server", "", flag}, cause);
  }
}

TEST(SimProgram, SaysThatNothingListensAndLeavesNoReport) {
  // A port that is ours, and takes no connections.
  const int held = socket(AF_INET, SOCK_STREAM, 0);
  sockaddr_storage storage{};
  auto* address = reinterpret_cast<sockaddr*>(&storage);
  socklen_t size = Address::loopback().to_sockaddr(address);
  ASSERT_EQ(bind(held, address, size), 0);
  ASSERT_EQ(getsockname(held, address, &size), 0);
  const std::string server = Address::from_sockaddr(address)->to_string();
  const ScratchFolder folder;
  expect_bad_setup({"--server", server, "--json", folder.path + "/run.json"}, server);
  EXPECT_TRUE(std::filesystem::is_empty(folder.path));
  const SimRun check{{"run", "smoke", "--check", "--server", server}};
  EXPECT_EQ(check.status, kExitPassed) << "a scenario can be checked before its server is up";
  EXPECT_THAT(check.err, HasSubstr("were not checked"));
  close(held);
}

TEST(SimDisplay, KeepsOthersTextFromCommandingATerminal) {
  EXPECT_EQ(printable("a\x1b[2J\n\xc2\x9bé"), "a [2J   é");
}

TEST(SimProgram, FillsRoomsOverABadLinkAndHasEveryStrokeAnswered) {
  const RealServer server;
  expect_bad_setup({"--server", server.url, "--arena=nowhere"}, "no such arena");
  const SimRun run{{"--server", server.url, "--arena=quick", "--clients=4", "--spectators=1", "--threads=2",
                    "--duration=3", "--loss=0.1", "--latency=20", "--json=-"}};
  ASSERT_EQ(run.status, kExitPassed) << run.err;
  EXPECT_EQ(run["clients_connected"], 4);
  EXPECT_EQ(run["spectators_connected"], 1);
  EXPECT_EQ(run["rooms"], 2);
  EXPECT_EQ(run["strokes_answered"], run["strokes_sent"]);
  EXPECT_GT(run["cuts"], 0);
  EXPECT_GT(run["digests_checked"], 0);
  EXPECT_GE(run["p50"], 40);
  EXPECT_GT(run["mean_bodies"], 1);
}

TEST(SimProgram, GetsTokensAsABackendWould) {
  const RealServer server{"token"};
  expect_bad_setup({"--server", server.url}, "--admin");
  const SimRun run{{"--server", server.url, "--admin", server.admin_url, "--admin-token-file",
                    server.folder.path + "/data/admin-token", "--arena=quick", "--clients=3",
                    "--duration=0.5", "--json=-"}};
  ASSERT_EQ(run.status, kExitPassed) << run.err;
  EXPECT_EQ(run["clients_connected"], 3);
  EXPECT_EQ(run["rooms"], 2);
}

TEST(SimProgram, TakesTheSeatsOfARoomWithARoster) {
  const RealServer server{"token"};
  const std::string token_file = server.folder.path + "/data/admin-token";
  const HttpAnswer opened = http_fetch(
      {"PUT",
       server.admin_url + "/v1/admin/rooms/final",
       {{"Authorization", "Bearer " + admin_token_from(token_file)}, {"Content-Type", "application/json"}},
       R"({"arena": "quick", "roster": ["u17", {"account": "u42", "name": "Zoe"}]})"});
  ASSERT_EQ(opened.status, 201) << opened.body;
  const auto words = [&](const char* clients) {
    return Words{"--server",           server.url,     "--admin",      server.admin_url,
                 "--admin-token-file", token_file,     "--room=final", clients,
                 "--spectators=1",     "--duration=0", "--scores"};
  };
  expect_bad_setup(words("--clients=3"), "the roster of room final has 2");
  Child sim{KERF_SIM_PROGRAM, words("--clients=2")};
  // The round starts only when the whole roster is connected, and only then are there scores.
  std::string line;
  for (int i = 0; i < 15 && line.find("Zoe") == std::string::npos; ++i) line = sim.read_up_to('\n');
  EXPECT_THAT(line, testing::AllOf(HasSubstr("Zoe ("), HasSubstr("Bot ")));
  EXPECT_EQ(sim.end_with(SIGINT), kExitPassed);
}

TEST(SimRoster, LeavesOutThoseConnectedAndPrefersThoseWithNoSeat) {
  using testing::FieldsAre;
  EXPECT_THAT(
      absent_roster_in(R"({"roster": [{"account": "a"}, {"account": "b"}, {"account": "c", "name": "C"}],
                                   "seats": [{"account": "a", "connected": false}, {"account": "b", "connected": true},
                                             {"account": null, "connected": true}]})")
          .value(),
      testing::ElementsAre(FieldsAre("c", "C"), FieldsAre("a", "")));
  EXPECT_FALSE(absent_roster_in(R"({"roster": [], "seats": []})"));
  EXPECT_FALSE(absent_roster_in(R"({"seats": []})"));
}

TEST(SimProgram, ChecksAScenarioWithItsServer) {
  const RealServer server;
  const auto check = [&](const std::string& group, const std::string& token_file = "data/admin-token") {
    const std::string toml = "admin = '" + server.admin_url + "'\nadmin_token_file = '" + token_file +
                             "'\nstage = [{duration = 1, bots = 2}]\ngroup = [{}, {" + group + "}]";
    return Words{"run", server.folder.write("scenario", toml), "--check", "--server", server.url};
  };
  const SimRun good{check("arena = 'Quick', room_size = 2")};
  EXPECT_EQ(good.status, kExitPassed);
  EXPECT_EQ(good.err, "");
  expect_bad_setup(check("arena = 'quack'"), "group 2: there is no such arena as \"quack\"");
  expect_bad_setup(check("arena = 'quick', room_size = 3"), "a room of quick holds 2");
  expect_bad_setup(check("room = 'nowhere'"), "group 2: ");
  expect_bad_setup(check("", server.folder.write("wrong-token", "wrong")), "admin token");
  EXPECT_THAT(http_fetch({.url = server.admin_url + "/metrics"}).body, HasSubstr("\nkerf_rooms 0\n"));
}

TEST(SimProgram, ShowsScoresUntilASignalAndThenWritesItsReport) {
  const RealServer server;
  for (const int signal : {SIGTERM, SIGHUP}) {
    const std::string report = server.folder.path + "/" + std::to_string(signal) + ".json";
    Child sim{KERF_SIM_PROGRAM,
              {"--server", server.url, "--arena=quick", "--clients=1", "--duration=0", "--scores", "--json",
               report}};
    EXPECT_THAT(sim.read_up_to('\n'), HasSubstr("quick, round "));
    EXPECT_EQ(sim.end_with(signal), kExitPassed);
    EXPECT_THAT(sim.read_up_to('\0'), HasSubstr("1 of 1 connected"));
    EXPECT_EQ(read_report(report).figures.clients_connected, 1);
  }
}

bool poll_until(Client& client, const std::function<bool()>& condition) {
  for (const Instant end = std::chrono::steady_clock::now() + 30s; std::chrono::steady_clock::now() < end;) {
    client.poll();
    if (condition()) return true;
    std::this_thread::sleep_for(5ms);
  }
  return false;
}

TEST(ClientLibrary, CutsDrawsThePiecesAndHandsItsSeatOn) {
  const RealServer server;
  Client client{{.server = server.url, .name = "Ada", .arena = "quick"}};
  ASSERT_TRUE(poll_until(client, [&] { return client.can_cut() && client.fragments().size() == 1; }));
  const GestureId id = client.stroke(std::array{Vec2{0, -1}, Vec2{0, 6}});
  ASSERT_TRUE(poll_until(client, [&] { return !client.results().empty(); }));
  EXPECT_THAT(client.results().front(), testing::FieldsAre(id, StrokeOutcome::kCut, 1, 0, false));
  ASSERT_TRUE(poll_until(client, [&] { return client.fragments().size() == 2; }));
  EXPECT_EQ(client.fragments().front().mesh->triangles.size(), 2);
  EXPECT_EQ(client.roster().players.at(0).name, "Ada");
  EXPECT_GT(client.time_left().value(), 500s);

  const auto calls = std::make_shared<std::atomic<int>>();
  const auto http = [calls](const HttpCall& call) {
    ++*calls;
    return http_fetch(call);
  };
  Client heir{{.server = server.url, .ticket = {.seat = client.ticket().seat}, .http = http}};
  ASSERT_TRUE(poll_until(heir, [&] { return heir.fragments().size() == 2; }));
  EXPECT_EQ(*calls, 1);
  EXPECT_EQ(heir.ticket().player, client.ticket().player);
  ASSERT_TRUE(poll_until(client, [&] { return client.state() == ClientState::kEnded; }));
  EXPECT_EQ(client.reason()->code, "replaced");

  heir.leave();
  ASSERT_TRUE(poll_until(heir, [&] { return heir.state() == ClientState::kEnded; }));
  Client late{{.server = server.url, .ticket = {.seat = heir.ticket().seat}}};
  ASSERT_TRUE(poll_until(late, [&] { return late.state() == ClientState::kEnded; }));
  EXPECT_EQ(late.reason()->code, "seat_expired");
}

TEST(ClientLibrary, CutsWithTheEndOfASwipeThatIsLongerThanTheArenaAllows) {
  const RealServer server;
  Client client{{.server = server.url, .name = "Ada", .arena = "quick"}};
  ASSERT_TRUE(poll_until(client, [&] { return client.can_cut() && client.fragments().size() == 1; }));
  EXPECT_EQ(client.scenery()->limits, (StrokeLimits{.max_length = 12}));
  client.swipe_to({0, 20});
  client.swipe_to({0, -1});
  client.lift();
  ASSERT_TRUE(poll_until(client, [&] { return !client.results().empty(); }));
  EXPECT_EQ(client.results().front().outcome, StrokeOutcome::kCut);
}

TEST(ClientLibrary, LearnsItsRoomFromABareTokenAndSendsItsModeAMessage) {
  const RealServer server;
  const HttpAnswer answer = http_fetch({"POST",
                                        server.url + "/v1/join",
                                        {{"Content-Type", "application/json"}},
                                        R"({"name":"Ada","arena":"quick"})"});
  const JoinTicket given = std::get<JoinTicket>(join_answer_from(answer));
  Client client{{.server = server.url, .ticket = {.token = given.token, .seat = given.seat}}};
  ASSERT_TRUE(poll_until(client, [&] { return client.can_cut() && client.fragments().size() == 1; }));
  EXPECT_EQ(client.ticket().player, given.player);
  EXPECT_EQ(client.ticket().room, given.room);

  const DrawnFragment kept = client.fragments().front();
  ASSERT_TRUE(client.send_mode_input(Bytes{1}));  // The only player's vote resets a sandbox.
  ASSERT_TRUE(poll_until(client, [&] {
    return client.fragments().size() == 1 && client.fragments().front().info.id != kept.info.id;
  }));
  EXPECT_EQ(kept.mesh->triangles, client.fragments().front().mesh->triangles);
}

}  // namespace
}  // namespace kerf::sim
