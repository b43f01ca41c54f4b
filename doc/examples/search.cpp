// A parallel `grep -rnFI`. Each directory and each file is a task, and one scope holds them all.

#include <rota/rota.hpp>

#include <boost/algorithm/string/classification.hpp>
#include <boost/algorithm/string/split.hpp>
#include <boost/program_options.hpp>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <chrono>
#include <clocale>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <iostream>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace {

namespace fs = std::filesystem;

struct Query {
  std::vector<std::string> texts;  // As for grep, each line of TEXT is searched for.
  std::vector<std::string> roots;
  bool firstOnly = false;
  bool byName = false;

  [[nodiscard]] bool matches(std::string_view where) const {
    return std::ranges::any_of(texts, [where](const std::string& text) {
      return memmem(where.data(), where.size(), text.data(), text.size()) != nullptr;
    });
  }
};

class Search {
 public:
  explicit Search(const Query& query) : query_(query) {}

  /// Returns grep's exit status.
  int run() {
    const auto start = std::chrono::steady_clock::now();
    for (std::string root : query_.roots) {
      while (root.ends_with("//")) {
        root.pop_back();
      }
      std::error_code error;
      const bool isDirectory = fs::is_directory(root, error);
      error ? complain(root, error) : visit(root, isDirectory);
    }
    scope_.awaitIdle();  // Tasks add tasks, so wait until there are none left.

    const std::chrono::duration<double, std::milli> time = std::chrono::steady_clock::now() - start;
    if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0) {
      complain("standard output", std::make_error_code(std::errc::io_error));
    }
    std::fprintf(stderr, "%zu files, %zu threads, %.0f ms\n", files_.load(),
                 pool_.getLargestPoolSize(), time.count());
    return failed_ ? 2 : found_ ? 0 : 1;
  }

 private:
  void visit(fs::path path, bool isDirectory) {
    // Refused only once --first has its hit, and then nothing more is wanted.
    static_cast<void>(scope_.tryExecute([this, isDirectory, file = std::move(path)] {
      isDirectory ? searchDirectory(file) : searchFile(file);
    }));
  }

  void searchDirectory(const fs::path& directory) {
    std::error_code error;
    for (fs::directory_iterator entry(directory, error), end; !error && entry != end;
         entry.increment(error)) {
      if (!entry->is_symlink() && (entry->is_directory() || entry->is_regular_file())) {
        visit(entry->path(), entry->is_directory());
      }
    }
    if (error) {
      complain(directory, error);
    }
  }

  void searchFile(const fs::path& path) {
    ++files_;
    if (!query_.byName) {
      searchContents(path);
    } else if (query_.matches(path.filename().native())) {
      print(path.native() + '\n');
    }
  }

  void searchContents(const fs::path& path) {
    const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::fopen(path.c_str(), "rb"),
                                                               &std::fclose);
    thread_local std::vector<char> block(std::size_t{96} << 10);  // As much as grep reads at once.
    std::string text;                                             // From the start of a line.
    std::size_t lineNumber = 1;
    for (bool more = file != nullptr; more && !rota::this_task::stopRequested();) {
      const std::string_view got(block.data(), std::fread(block.data(), 1, block.size(), &*file));
      if (got.find('\0') != std::string_view::npos) {
        return;  // A binary file.
      }
      text += got;
      more = got.size() == block.size();
      const std::size_t wholeLines = more ? text.rfind('\n') + 1 : text.size();
      const std::string_view lines(text.data(), wholeLines);
      if (query_.matches(lines)) {
        printHits(path, lines, lineNumber);
      }
      lineNumber += more ? static_cast<std::size_t>(std::ranges::count(lines, '\n')) : 0;
      text.erase(0, wholeLines);
    }
    if (!file || std::ferror(&*file) != 0) {
      complain(path, {errno, std::generic_category()});
    }
  }

  void printHits(const fs::path& path, std::string_view lines, std::size_t number) {
    const bool isOnlyOperand = query_.roots.size() == 1 && path.native() == query_.roots.front();
    const std::string prefix = isOnlyOperand ? "" : path.native() + ':';
    for (; !lines.empty(); ++number) {
      const std::string_view line = lines.substr(0, lines.find('\n'));
      lines.remove_prefix(std::min(line.size() + 1, lines.size()));
      if (!query_.matches(line)) {
        continue;
      }
      found_ = true;
      // Like grep, keep quiet about a line that is not text in the user's locale.
      const std::string hit(line);
      if (MB_CUR_MAX == 1 || std::mbstowcs(nullptr, hit.c_str(), 0) != std::string::npos) {
        print((prefix + std::to_string(number)).append(":").append(hit).append("\n"));
      }
    }
  }

  void print(const std::string& hit) {
    found_ = true;
    if (query_.firstOnly && printed_.exchange(true)) {
      return;
    }
    std::fputs(hit.c_str(), stdout);  // One call, so that lines from two threads do not mix.
    if (query_.firstOnly) {
      scope_.shutdownNow();  // Cancels every task of the scope, queued or running.
    }
  }

  void complain(const fs::path& path, std::error_code error) {
    failed_ = true;
    std::fprintf(stderr, "search: %s: %s\n", path.c_str(), error.message().c_str());
  }

  const Query& query_;
  // Each stands alone, and run() reads them once the scope is idle.
  std::atomic<std::size_t> files_ = 0;
  std::atomic<bool> found_ = false;
  std::atomic<bool> printed_ = false;
  std::atomic<bool> failed_ = false;

  rota::ThreadPoolExecutor pool_{
      {.name = "search", .onError = [this](const std::exception_ptr& error, const rota::TaskInfo&) {
         try {
           std::rethrow_exception(error);
         } catch (const std::exception& cause) {
           failed_ = true;
           std::fprintf(stderr, "search: %s\n", cause.what());
         }
       }}};
  rota::TaskScope scope_{pool_};  // Last, so that its tasks may use everything above.
};

}  // namespace

int main(int argc, char** argv) {
  namespace po = boost::program_options;
  const char* const usage = "usage: search [--first] [--name] [--] TEXT DIR...\n";
  Query query;
  std::string text;
  po::options_description flags;
  flags.add_options()                                                                    //
      ("first", po::bool_switch(&query.firstOnly), "print one hit and cancel the rest")  //
      ("name", po::bool_switch(&query.byName), "match file names instead of contents")   //
      ("help", "print this");
  po::options_description all;
  all.add(flags).add_options()("TEXT", po::value(&text))("DIR", po::value(&query.roots));
  try {
    po::variables_map given;
    const auto operands = po::positional_options_description().add("TEXT", 1).add("DIR", -1);
    po::store(po::command_line_parser(argc, argv).options(all).positional(operands).run(), given);
    po::notify(given);
    if (given.count("help") != 0) {
      std::cout << usage << flags;
      return 0;
    }
    if (query.roots.empty()) {
      throw po::error("it needs a TEXT and at least one DIR");
    }
  } catch (const po::error& error) {
    std::cerr << "search: " << error.what() << '\n' << usage;
    return 2;
  }
  boost::split(query.texts, text, boost::is_any_of("\n"));
  std::setlocale(LC_CTYPE, "");  // NOLINT(concurrency-mt-unsafe): no other thread has started.
  return Search(query).run();
}
