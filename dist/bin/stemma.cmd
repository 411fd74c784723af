@echo off
rem The stemma command, from the jars in lib. STEMMA_JAVA_OPTS adds JVM flags.
setlocal DisableDelayedExpansion

set "STEMMA_JAVA="
if defined JAVA_HOME call :consider "%JAVA_HOME:"=%"
for %%J in (java.exe) do if not "%%~$PATH:J"=="" call :consider "%%~dp$PATH:J.."
for %%V in ("Eclipse Adoptium" Java Microsoft "Amazon Corretto" Zulu) do (
  for /d %%H in ("%ProgramFiles%\%%~V\*") do call :consider "%%~H"
)
for /d %%H in ("%USERPROFILE%\.jdks\*") do call :consider "%%~H"
if not defined STEMMA_JAVA (
  echo stemma: found no Java 25 or later. Install one and set JAVA_HOME to it. 1>&2
  exit /b 1
)

rem As in lib/jvm.sh: on few cores a small nursery and the serial collector, unless the user has chosen.
set "STEMMA_CHOSEN=none %STEMMA_JAVA_OPTS% %JAVA_TOOL_OPTIONS% %JDK_JAVA_OPTIONS% %_JAVA_OPTIONS%"
set "STEMMA_CHOSEN=%STEMMA_CHOSEN:"=%"
set "STEMMA_HEAP=-XX:+UseSerialGC -Xms128m -Xmn64m"
if %NUMBER_OF_PROCESSORS%0 GTR 40 set "STEMMA_HEAP=-XX:+UseParallelGC -Xms192m"
if not "%STEMMA_CHOSEN:-Xm=%"=="%STEMMA_CHOSEN%" set "STEMMA_HEAP=-XX:+UseSerialGC"
if not "%STEMMA_CHOSEN:Size=%"=="%STEMMA_CHOSEN%" set "STEMMA_HEAP=-XX:+UseSerialGC"
if not "%STEMMA_CHOSEN:GC=%"=="%STEMMA_CHOSEN%" set "STEMMA_HEAP="

"%STEMMA_JAVA%" "@%~dp0lib\command.options" "@%~dp0lib\jvm.options" %STEMMA_HEAP% %STEMMA_JAVA_OPTS% -cp "%~dp0..\lib\*" dev.stemma.cli.Main %*
exit /b %ERRORLEVEL%

rem Takes the Java in a folder, if none is taken yet and its release file says 25 or later.
:consider
if defined STEMMA_JAVA exit /b
if not exist "%~1\release" exit /b
set STEMMA_RELEASE=0
for /f "usebackq tokens=1,2 delims==.-" %%A in ("%~1\release") do (
  if "%%A"=="JAVA_VERSION" set STEMMA_RELEASE=%%B
)
if %STEMMA_RELEASE:"=% GEQ 25 set "STEMMA_JAVA=%~1\bin\java.exe"
exit /b
