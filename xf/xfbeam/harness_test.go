//go:build linux

package xfbeam_test

import (
	"bytes"
	"compress/gzip"
	"context"
	"flag"
	"fmt"
	"log"
	"log/slog"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/apache/beam/sdks/v2/go/container/tools"
	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/options/jobopts"
	_ "github.com/apache/beam/sdks/v2/go/pkg/beam/runners/prism"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/util/grpcx"
)

var provisionEndpoint = flag.String("provision_endpoint", "", "set by prism, when it starts this program as a worker")

// TestMain runs the tests with no network but loopback. Prism runs in this process, and starts
// the test program again as its worker, so that nothing reaches a worker unless it is serialised.
func TestMain(m *testing.M) {
	flag.Parse()
	self := must(os.Executable())
	if slices.ContainsFunc(must(net.Interfaces()), func(i net.Interface) bool { return i.Flags&(net.FlagUp|net.FlagLoopback) == net.FlagUp }) {
		isolate := must(filepath.Abs("isolate.sh"))
		log.Fatal(syscall.Exec(must(exec.LookPath("sh")), append([]string{"sh", isolate, self}, os.Args[1:]...), os.Environ()))
	}
	if *provisionEndpoint != "" {
		becomeWorker(*provisionEndpoint)
	}
	*jobopts.EnvironmentType, *jobopts.EnvironmentConfig = "process", fmt.Sprintf(`{"command": %q}`, self)
	*jobopts.WorkerBinary = os.DevNull // or Beam would build and upload one, which the command makes needless
	beam.Init()
	slog.SetDefault(slog.New(slog.DiscardHandler)) // prism logs each job, and the end of each worker as an error
	os.Exit(m.Run())
}

// becomeWorker does the part of Beam's boot program: it sets the flags with which beam.Init serves a runner.
func becomeWorker(endpoint string) {
	os.Stdout = os.Stderr // or what Beam prints would be taken for the output of an example
	id := strings.Trim(flag.Lookup("id").Value.String(), "'")
	info := must(tools.ProvisionInfo(grpcx.WriteWorkerID(context.Background(), id), endpoint))
	for name, value := range map[string]string{
		"worker": "true", "id": id, "options": must(tools.ProtoToJSON(info.GetPipelineOptions())),
		"logging_endpoint": info.GetLoggingEndpoint().GetUrl(), "control_endpoint": info.GetControlEndpoint().GetUrl(),
	} {
		must(0, flag.Set(name, value))
	}
}

func must[V any](v V, err error) V {
	if err != nil {
		panic(err)
	}
	return v
}

func says(t *testing.T, err error, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if err == nil || !strings.Contains(err.Error(), phrase) {
			t.Errorf("got the error %v, want one with %q", err, phrase)
		}
	}
}

func panicOf(f func()) (err error) {
	defer func() {
		if p := recover(); p != nil {
			err = fmt.Errorf("%v", p)
		}
	}()
	f()
	return nil
}

// writeSales makes count files, in which rows(i) follows the header, and returns their pattern. Every third is gzip.
func writeSales(t testing.TB, count int, rows func(file int) string) string {
	dir := t.TempDir()
	for i := range count {
		name, data := fmt.Sprintf("%03d.csv", i), []byte("city,amount\n"+rows(i))
		if i%3 == 2 {
			var packed bytes.Buffer
			w := gzip.NewWriter(&packed)
			must(w.Write(data))
			must(0, w.Close())
			name, data = name+".gz", packed.Bytes()
		}
		must(0, os.WriteFile(filepath.Join(dir, name), data, 0o600))
	}
	return filepath.Join(dir, "*.csv*")
}
